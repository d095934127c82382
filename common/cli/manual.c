#include "cli/manual.h"

#include <string.h>

static void write_roff(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            fputc('\\', out);
        fputc(*text, out);
    }
    fputs(after, out);
}

void tw_print_manual(const tw_program *program, FILE *out)
{
    write_roff(out, ".TH \"", program->name, "\" 6 \"\" \"Tidewire " TW_VERSION "\"\n.SH NAME\n");
    write_roff(out, "", program->name, " \\- ");
    write_roff(out, "", program->summary, "\n.SH SYNOPSIS\n");
    for (const tw_subcommand *command = program->commands; command->name; command++) {
        write_roff(out, ".TP\n\\fB", program->name, *command->name ? " " : "");
        write_roff(out, "", command->name, "\\fR [\\fIFLAG\\fR...] ");
        write_roff(out, "\\fI", command->arguments, "\\fR\n");
        write_roff(out, "\\&", command->help, ".\n");
    }
    fputs(".SH OPTIONS\nA flag that is not given is read from the variable named beside it.\n", out);
    for (const tw_flag_group *group = program->groups; group->flags; group++) {
        if (group->title)
            write_roff(out, ".SS ", group->title, "\n");
        for (const tw_flag *flag = group->flags; flag->name; flag++) {
            write_roff(out, ".TP\n\\fB\\-\\-", flag->name, "\\fR");
            if (flag->value)
                write_roff(out, " \\fI", flag->value, "\\fR");
            write_roff(out, " (", tw_flag_get_variable(flag).text, ")\n");
            write_roff(out, "\\&", flag->help, ".\n");
        }
    }
    fputs(".SH EXIT STATUS\n0 on success, 1 on a failure at run time and 2 for a bad flag or file.\n"
          ".SH SEE ALSO\n.BR tidewire (6),\n.BR tidewire\\-server (6),\n.BR tidewire\\-bots (6)\n",
          out);
}

static void write_value_completion(const tw_flag *flag, FILE *out)
{
    fprintf(out, "    --%s) ", flag->name);
    if (strchr(flag->value, '|')) {
        fputs("words='", out);
        for (const char *character = flag->value; *character; character++)
            fputc(*character == '|' ? ' ' : *character, out);
        fputs("' ;;\n", out);
    } else {
        fputs(strstr(flag->value, "FILE") || strstr(flag->value, "DIR") ? "return ;;\n"
                                                                        : "compopt +o default 2>/dev/null; return ;;\n",
              out);
    }
}

static void list_flags(const tw_program *program, int command, FILE *out)
{
    fputs("words='--help --version", out);
    for (const tw_flag_group *group = program->groups; group->flags; group++)
        for (const tw_flag *flag = group->flags; flag->name && tw_flag_group_applies(group, command); flag++)
            fprintf(out, " --%s", flag->name);
    fputs("'\n", out);
}

void tw_print_completion(const tw_program *program, FILE *out)
{
    fprintf(out, "# shellcheck shell=bash\n_%s()\n{\n    local words=''\n    case $3 in\n", program->name);
    for (const tw_flag_group *group = program->groups; group->flags; group++)
        for (const tw_flag *flag = group->flags; flag->name; flag++)
            if (flag->value)
                write_value_completion(flag, out);
    fputs("    *)\n        if [[ $2 == -* ]]; then\n            ", out);
    list_flags(program, 0, out);
    for (int i = 0; program->commands[i].name; i++)
        if (*program->commands[i].name) {
            fprintf(out, "            [[ ${COMP_WORDS[1]} != %s ]] || ", program->commands[i].name);
            list_flags(program, i, out);
        }
    fputs("        elif ((COMP_CWORD == 1)); then\n            words='", out);
    for (const tw_subcommand *command = program->commands; command->name; command++)
        fprintf(out, " %s", command->name);
    fprintf(out,
            "'\n        fi\n        ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
            "complete -o default -F _%s %s\n",
            program->name, program->name);
}
