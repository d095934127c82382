// The manual page and bash completion, which the build generates with --print-manual and --print-completion.
#pragma once

#include <stdio.h>

#include "cli/flag_table.h"

void tw_print_manual(const tw_program *program, FILE *out);
void tw_print_completion(const tw_program *program, FILE *out);
