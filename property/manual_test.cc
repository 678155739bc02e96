// The manual against the code and the files that it speaks of.
#include <regex>

#include "field_tables.h"
#include "perfref/check/rules.h"
#include "support.h"

namespace perfref::test {
namespace {

const Path kSourceTree = PERFREF_SOURCE;

TEST(Manual, HasTheFieldTablesThatTheLayoutsGive) {
  constexpr std::string_view kOpening = "<!-- fields: ";
  const Path path = kSourceTree / "docs/format.md";
  const std::string page = witness::load(path);
  std::string fresh = page;
  size_t tables = 0;
  for (size_t at = fresh.find(kOpening); at != std::string::npos;
       at = fresh.find(kOpening, at), ++tables) {
    at += kOpening.size();
    const std::string table = field_table(fresh.substr(at, fresh.find(" -->", at) - at));
    at = fresh.find('\n', at) + 1;
    fresh.replace(at, fresh.find("<!-- end -->", at) - at, table + "\n");
  }
  EXPECT_GT(tables, 10U);
  if (secure_getenv("PERFREF_UPDATE_MANUAL") != nullptr) return witness::save(path, fresh);
  EXPECT_EQ(page, fresh) << "To update the page, run this with PERFREF_UPDATE_MANUAL=1.";
}

TEST(Manual, LinksOnlyToFilesAndRulesThatExist) {
  std::vector<Path> pages = {kSourceTree / "README.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kSourceTree / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry);
  }
  const std::regex link(R"(\[(`([a-z.-]+)`|[^\]\[]*)\]\(([^)#:]+)[)#])");
  size_t links = 0;
  for (const Path& page : pages) {
    const std::string text = witness::load(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end;
         ++match, ++links) {
      EXPECT_TRUE(exists(page.parent_path() / match->str(3))) << page << match->str();
      if (match->str(3) != "rules.md" || match->str(2).empty()) continue;
      EXPECT_NE(find_rule(match->str(2)), nullptr) << page << match->str();
    }
  }
  EXPECT_GT(links, 50U);
}

}  // namespace
}  // namespace perfref::test
