# Writes a linker --dynamic-list of the symbols that LIBRARY exports.
#   cmake -DNM=... -DLIBRARY=... -DOUTPUT=... -P WriteExportList.cmake

execute_process(COMMAND "${NM}" --dynamic --defined-only --format=posix "${LIBRARY}"
                OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "([^ \n]+) [^\n]*\n" "  \\1;\n" symbols "${table}")
file(WRITE "${OUTPUT}" "{\n${symbols}};\n")
