lanewise_add_program(NAME dot_product SOURCES dot_product.cpp)
lanewise_register_test(example.dot_product cpu env LANEWISE_DEVICE=cpu "${CMAKE_CURRENT_BINARY_DIR}/bin/dot_product")

if(TARGET lanewise_check_static)
  lanewise_add_program(NAME hidden_race SOURCES hidden_race.cpp FLAGS --check CPU_ONLY)
  lanewise_register_test(example.hidden_race check "${CMAKE_CURRENT_BINARY_DIR}/bin/hidden_race")
  set_tests_properties(example.hidden_race PROPERTIES
    PASS_REGULAR_EXPRESSION "lanewise: global-race: [^\n]*hidden_race.cpp:26: ")
endif()
