# tw_embed(TARGET SYMBOL FILE...)
#
# Compiles files into TARGET as `const tw_embedded_file SYMBOL[]`, named without their directories. See embedded.h.
function(tw_embed target symbol)
    set(arrays "")
    set(entries "")
    foreach(file IN LISTS ARGN)
        cmake_path(GET file FILENAME name)
        string(MAKE_C_IDENTIFIER ${name} array)
        string(APPEND arrays "static const unsigned char ${array}[] = {\n#embed \"${file}\" suffix(,)\n0};\n")
        string(APPEND entries "    {\"${name}\", (const char *)${array}, sizeof ${array} - 1},\n")
    endforeach()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
        "// ccache:disable, since ccache may not see a change to an embedded file.\n\
#include \"core/embedded.h\"\n${arrays}const tw_embedded_file ${symbol}[] = {\n${entries}    {},\n};\n")
    target_sources(${target} PRIVATE ${source})
endfunction()
