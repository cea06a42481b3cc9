lanewise_add_program(NAME dot_product SOURCES dot_product.cpp)
lanewise_register_test(example.dot_product cpu env LANEWISE_DEVICE=cpu "${CMAKE_CURRENT_BINARY_DIR}/bin/dot_product")
