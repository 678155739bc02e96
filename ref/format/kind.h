// A row of the tables that give each record type and feature its name and layout.
#pragma once

#include <variant>

#include "perfref/format/layout.h"

namespace perfref {

template <class Layout>
inline constexpr std::type_identity<Layout> kLayout;

template <class Id, class Body>
struct Kind {
  template <class Number, class Layout>
  constexpr Kind(Number number, Name title, std::type_identity<Layout> /*layout*/)
      : id(static_cast<Id>(number)), name(title), select(&hold<Layout>) {}

  // Keeps a body that already has the layout, so that decoding can reuse its memory.
  template <class Layout>
  static void hold(Body& body) {
    if (!std::holds_alternative<Layout>(body)) body.template emplace<Layout>();
  }

  Id id;
  Name name;
  void (*select)(Body&);
};

// The kinds that a recording can hold. Its dialect's take precedence over perf's.
template <class Row>
struct Kinds {
  [[nodiscard]] const Row* find(auto matches) const {
    for (const std::span<const Row> table : {dialect, common}) {
      for (const Row& row : table) {
        if (matches(row)) return &row;
      }
    }
    return nullptr;
  }

  [[nodiscard]] const Row* by_id(decltype(Row::id) id) const {
    // The lowest ids, which nearly all records have, count from 1 without a gap.
    const auto index = static_cast<u64>(id) - 1;
    if (dialect.empty() && index < common.size() && common[static_cast<size_t>(index)].id == id) {
      return &common[static_cast<size_t>(index)];
    }
    return find([&](const Row& row) { return row.id == id; });
  }

  [[nodiscard]] const Row* by_name(Name name) const {
    return find([&](const Row& row) { return row.name == name; });
  }

  std::span<const Row> dialect;
  std::span<const Row> common;
};

}  // namespace perfref
