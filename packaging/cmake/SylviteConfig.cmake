# find_package(Sylvite): the program Sylvite::compiler, and sylvite_add_model. See docs/cmake.md.

cmake_policy(VERSION 3.19...3.25)

if(NOT TARGET Sylvite::compiler)
  get_filename_component(Sylvite_COMPILER "${CMAKE_CURRENT_LIST_DIR}/../../../bin/sylvite" ABSOLUTE)
  add_executable(Sylvite::compiler IMPORTED GLOBAL)
  set_target_properties(Sylvite::compiler PROPERTIES IMPORTED_LOCATION "${Sylvite_COMPILER}")
endif()

function(_sylvite_default_target result)
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
  if(processor MATCHES "^(x86_64|amd64)$")
    set(${result} x86-64-v3 PARENT_SCOPE)
  elseif(processor MATCHES "^(aarch64|arm64)$")
    set(${result} aarch64 PARENT_SCOPE)
  elseif(processor MATCHES "^(armv7(l|-a|a)?|armv8l|armhf)$")
    set(${result} armv7 PARENT_SCOPE)
  elseif(processor STREQUAL "riscv64")
    set(${result} rv64gc PARENT_SCOPE)
  elseif(processor MATCHES "^(cortex-m(0plus|3|4|7|33|55|85)|rv32imc|rv32imafc)$")
    set(${result} ${processor} PARENT_SCOPE)
  else()
    message(FATAL_ERROR "CMAKE_SYSTEM_PROCESSOR is \"${CMAKE_SYSTEM_PROCESSOR}\", which has no default "
                        "target. Set SYLVITE_TARGET to one that `sylvite targets` lists")
  endif()
endfunction()

function(sylvite_add_model name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MODEL;TEST_CASE"
                        "TARGET;DIM;SHAPE;FIX;STATE;OUTPUTS;OPTIONS;DEPENDS")
  if(NOT arg_MODEL OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "The form is sylvite_add_model(NAME MODEL FILE [KEYWORD VALUE...]...)")
  endif()
  if(NOT CMAKE_SYSTEM_NAME MATCHES "^(Linux|Android|Generic|Generic-ELF)$")
    message(FATAL_ERROR "Sylvite makes libraries for Linux, Android and firmware (Generic), but "
                        "CMAKE_SYSTEM_NAME is \"${CMAKE_SYSTEM_NAME}\"")
  endif()
  if(NOT arg_TARGET)
    set(arg_TARGET ${SYLVITE_TARGET})
  endif()
  if(NOT arg_TARGET)
    _sylvite_default_target(arg_TARGET)
  endif()
  set(flags ${arg_OPTIONS})
  if(CMAKE_SYSTEM_NAME STREQUAL "Android")
    list(APPEND flags --os=android)
  endif()
  foreach(keyword TARGET DIM SHAPE FIX STATE OUTPUTS)
    string(TOLOWER ${keyword} flag)
    list(TRANSFORM arg_${keyword} PREPEND --${flag}=)
    list(APPEND flags ${arg_${keyword}})
  endforeach()

  # The compiler's rule for a model's name, which decides those of its files.
  string(REGEX MATCHALL "[A-Za-z0-9]+" words "${name}")
  list(JOIN words _ c_name)
  string(TOLOWER "${c_name}" lower)
  if(lower MATCHES "^([0-9].*|sylvite|stddef|stdint|features)?$")
    string(PREPEND c_name x)
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.sylvite")
  set(files "${folder}/lib${c_name}.a" "${folder}/${c_name}.h" "${folder}/sylvite.h")
  get_filename_component(model "${arg_MODEL}" ABSOLUTE)
  add_custom_command(
    OUTPUT ${files}
    COMMAND Sylvite::compiler compile "${model}" "--name=${c_name}" "--output=${folder}" ${flags}
    DEPENDS "$<TARGET_FILE:Sylvite::compiler>" "${model}" ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling the ONNX model ${name}"
    VERBATIM)
  add_library(${name} INTERFACE ${files})
  target_include_directories(${name} INTERFACE "${folder}")
  target_link_libraries(${name} INTERFACE "${folder}/lib${c_name}.a")

  if(arg_TEST_CASE)
    add_test(
      NAME ${name}
      COMMAND "$<TARGET_FILE:Sylvite::compiler>" test "${arg_TEST_CASE}" ${flags}
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
endfunction()
