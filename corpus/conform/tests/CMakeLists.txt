# A sanitized program is slow to start, and the vectors' own tests read each one in one process.
if(PERFREF_SANITIZE)
  set(sample --shard 1/16)
endif()
perfref_add_conformance_test(NAME conform.reader ADAPTER perfref OPTIONS ${sample})
perfref_add_conformance_test(NAME conform.writer SUITE writer ADAPTER perfref OPTIONS ${sample})
perfref_add_conformance_test(NAME conform.recorder SUITE recorder ADAPTER perfref)
