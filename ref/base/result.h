// Entry points return a Result. Between them, a finding may travel as an exception:
// `fail` and `must` throw it, and `attempt` turns it back into a Result.
#pragma once

#include <cerrno>
#include <exception>
#include <expected>
#include <system_error>
#include <type_traits>
#include <utility>

#include "perfref/base/finding.h"

namespace perfref {

template <class T>
using Result = std::expected<T, Finding>;
using Status = Result<void>;

class Failure : public std::exception {
 public:
  explicit Failure(Finding finding) : finding_(std::move(finding)) {}
  [[nodiscard]] const char* what() const noexcept override { return finding_.message.c_str(); }
  [[nodiscard]] const Finding& finding() const { return finding_; }

 private:
  Finding finding_;
};

[[noreturn]] inline void fail(Finding finding) { throw Failure(std::move(finding)); }

[[noreturn]] inline void fail(Rule rule, std::string message, std::string remedy = {}) {
  fail({.rule = rule, .message = std::move(message), .cause = std::move(remedy)});
}

[[noreturn]] inline void fail_system(const std::string& action, int error = errno) {
  fail(kSystemError, "cannot " + action + ": " + std::generic_category().message(error));
}

template <class T>
T must(Result<T> result) {
  if (!result) fail(std::move(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <class Work, class T = std::invoke_result_t<Work>>
[[nodiscard]] Result<T> attempt(const Work& work) {
  try {
    if constexpr (std::is_void_v<T>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const Failure& failure) {
    return std::unexpected(failure.finding());
  } catch (const std::system_error& error) {
    return std::unexpected(Finding{.rule = kSystemError, .message = printable(error.what())});
  }
}

}  // namespace perfref
