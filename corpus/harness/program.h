// The `main` of a program with subcommands.
#pragma once

#include <CLI/CLI.hpp>

#include <format>

#include "perfref/base/result.h"
#include "perfref/file/writer.h"

namespace perfref::harness {

inline constexpr int kExitFault = 1;
inline constexpr int kExitCannotRun = 2;

// `declare(app, status)` adds the subcommands, whose callbacks do the work and set the status.
int run_program(const char* name, const char* purpose, int argc, char** argv, auto declare) {
  const auto cannot_run = [&](const std::string& message) {
    std::fputs(std::format("{}: {}\n", name, message).c_str(), stderr);
    return kExitCannotRun;
  };
  try {
    CLI::App app(purpose, name);
    app.set_version_flag("--version", std::string(producer_version()));
    app.require_subcommand(1);
    int status = 0;
    declare(app, status);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return app.exit(error);
      return cannot_run(printable(error.what()) + "\n  Run with --help for more information.");
    }
    return status;
  } catch (const Failure& failure) {
    return cannot_run(to_string(failure.finding()));
  } catch (const std::exception& error) {
    return cannot_run(printable(error.what()));
  }
}

}  // namespace perfref::harness
