// The flags of `perfref record` are perf's, whose syntax is that of getopt: a value may be
// optional, and the first word that is not a flag starts the command.
#pragma once

#include "perfref/record/options.h"

namespace perfref {

struct RecordRequest : RecordOptions {
  bool quiet = false;
  bool help = false;
};

// Takes the whole command line. Throws a Failure.
RecordRequest parse_record_flags(int argc, char** argv);

std::string record_help();

}  // namespace perfref
