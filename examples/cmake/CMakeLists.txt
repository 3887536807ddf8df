# A project of its own that builds the digits example. See docs/cmake.md.
cmake_minimum_required(VERSION 3.19)
project(classify C)
enable_testing()

find_package(Sylvite REQUIRED)
sylvite_add_model(digits MODEL ../digits/model.onnx DIM batch=1..16 TEST_CASE ../digits)

add_executable(classify ../digits/classify.c)
target_link_libraries(classify PRIVATE digits)

add_test(NAME classify COMMAND classify)
set_tests_properties(classify PROPERTIES PASS_REGULAR_EXPRESSION "0 is a 0 .*1 is a 7 ")
