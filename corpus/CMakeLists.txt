add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${PERFREF_WERROR}>:-Werror>)

add_subdirectory(harness)
add_subdirectory(vectors)
add_subdirectory(conform)
