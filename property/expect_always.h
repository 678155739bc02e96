#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

namespace perfref::test {

// RapidCheck's own entry points take their seed from the environment, or else at random.
inline void expect_always(const std::function<void()>& property, int cases = 150) {
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result = rc::detail::checkProperty(
      rc::detail::toProperty(property), {}, {.seed = 1, .maxSuccess = cases}, silent, {});
  std::ostringstream explanation;
  rc::detail::printResultMessage(result, explanation);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << explanation.str();
}

}  // namespace perfref::test
