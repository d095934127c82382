#include "cli/flags.h"

#include <argp.h>
#include <stdarg.h>
#include <string.h>

#include "cli/log.h"
#include "cli/manual.h"
#include "core/array.h"
#include "core/assert.h"
#include "platform/process.h"

enum { KEY_VERSION = 256, KEY_MANUAL, KEY_COMPLETION, KEY_FIRST_FLAG, MAX_FLAGS = 128 };

typedef struct {
    const tw_flag_group *group;
    const tw_flag *flag;
    TW_ARRAY(const char *) texts; // of each occurrence on the command line
} flag_use;

typedef struct {
    const tw_program *program;
    void *options;
    flag_use uses[MAX_FLAGS];
    int use_count;
    tw_invocation invocation;
} parser;

int tw_report_error(int status, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tw_log_fatal(message);
    return status;
}

void tw_unset_flag_variables(const tw_program *program)
{
    for (const tw_flag_group *group = program->groups; group->flags; group++)
        for (const tw_flag *flag = group->flags; flag->name; flag++)
            tw_unset_environment_variable(tw_flag_get_variable(flag).text);
}

static int find_command(const tw_program *program, const char *name)
{
    for (int i = 0; program->commands[i].name; i++)
        if (strcmp(program->commands[i].name, name) == 0)
            return i;
    return -1;
}

static bool select_command(parser *self, tw_error *error)
{
    tw_invocation *invocation = &self->invocation;
    invocation->command = invocation->argument_count && *invocation->arguments[0]
                              ? find_command(self->program, invocation->arguments[0])
                              : -1;
    if (invocation->command >= 0) {
        invocation->argument_count--;
        memmove(invocation->arguments, invocation->arguments + 1,
                sizeof invocation->arguments - sizeof invocation->arguments[0]);
    } else {
        invocation->command = find_command(self->program, "");
    }
    const tw_subcommand *command = invocation->command < 0 ? nullptr : &self->program->commands[invocation->command];
    if (!command || (!*command->name && invocation->argument_count > command->max_arguments)) {
        // The argument is not quoted, because it may be an invite with a secret.
        return tw_fail(error, "unknown command, or too many arguments");
    }
    if (invocation->argument_count < command->min_arguments || invocation->argument_count > command->max_arguments)
        return tw_fail(error, "too %s arguments: expected %s%s%s %s",
                       invocation->argument_count < command->min_arguments ? "few" : "many", self->program->name,
                       *command->name ? " " : "", command->name, command->arguments);
    return true;
}

static bool apply_flag(const parser *self, const flag_use *use, tw_error *error)
{
    const tw_flag *flag = use->flag;
    if (!tw_flag_group_applies(use->group, self->invocation.command)) {
        const char *command = self->program->commands[self->invocation.command].name;
        return !use->texts.count ||
               tw_fail(error, "--%s does not apply to %s", flag->name, *command ? command : "this command");
    }
    void *field = (char *)self->options + use->group->offset + flag->offset;
    TW_EACH (text, use->texts)
        if (!flag->read(flag, *text, field, error))
            return tw_fail(error, "--%s \"%.200s\": %s", flag->name, *text, error->text);
    tw_variable_name variable = tw_flag_get_variable(flag);
    const char *text = use->texts.count ? nullptr : getenv(variable.text);
    return !text || !*text || flag->read(flag, text, field, error) ||
           tw_fail(error, "%s=\"%.200s\": %s", variable.text, text, error->text);
}

static error_t parse_argument(int key, char *text, struct argp_state *state)
{
    parser *self = state->input;
    switch (key) {
    case KEY_VERSION:
        printf("%s %s\n", self->program->name, TW_VERSION);
        exit(TW_EXIT_OK);
    case KEY_MANUAL:
        tw_print_manual(self->program, stdout);
        exit(TW_EXIT_OK);
    case KEY_COMPLETION:
        tw_print_completion(self->program, stdout);
        exit(TW_EXIT_OK);
    case ARGP_KEY_ARG:
        if (self->invocation.argument_count == TW_MAX_ARGUMENTS - 1)
            argp_error(state, "too many arguments");
        self->invocation.arguments[self->invocation.argument_count++] = text;
        return 0;
    default:
        if (key < KEY_FIRST_FLAG || key >= KEY_FIRST_FLAG + self->use_count)
            return ARGP_ERR_UNKNOWN;
        TW_PUSH(self->uses[key - KEY_FIRST_FLAG].texts, text ? text : "true");
        return 0;
    }
}

static void list_options(parser *self, struct argp_option *option)
{
    for (const tw_flag_group *group = self->program->groups; group->flags; group++) {
        if (group->title)
            *option++ = (struct argp_option){.doc = group->title};
        for (const tw_flag *flag = group->flags; flag->name; flag++) {
            TW_ASSERT(self->use_count < MAX_FLAGS);
            *option++ =
                (struct argp_option){flag->name, KEY_FIRST_FLAG + self->use_count, flag->value, 0, flag->help, 0};
            self->uses[self->use_count++] = (flag_use){.group = group, .flag = flag};
        }
    }
    *option++ = (struct argp_option){"version", KEY_VERSION, nullptr, 0, "Print the version", -1};
    *option++ = (struct argp_option){"print-manual", KEY_MANUAL, nullptr, OPTION_HIDDEN, nullptr, -1};
    *option++ = (struct argp_option){"print-completion", KEY_COMPLETION, nullptr, OPTION_HIDDEN, nullptr, -1};
    *option = (struct argp_option){};
}

// argp quotes an unknown or ambiguous flag with its value, so one that holds a credential is reported here.
static bool check_secret_flag(const parser *self, const char *argument, tw_error *error)
{
    if (strncmp(argument, "--", 2) != 0 || !tw_find_credential(argument, &(size_t){}))
        return true;
    size_t length = strcspn(argument + 2, "=");
    int match_count = 0;
    for (int i = 0; i < self->use_count; i++)
        if (strncmp(self->uses[i].flag->name, argument + 2, length) == 0) {
            if (!self->uses[i].flag->name[length])
                return true;
            match_count++;
        }
    return match_count == 1 || tw_fail(error, "unknown or ambiguous flag %s", argument);
}

static void format_help(const tw_program *program, tw_bytes *usage, tw_bytes *about)
{
    tw_bytes_append_format(about, "%s: %s.\n", program->name, program->summary);
    for (const tw_subcommand *command = program->commands; command->name; command++) {
        const char *separator = *command->name && *command->arguments ? " " : "";
        tw_bytes_append_format(usage, "%s%s%s%s", command == program->commands ? "" : "\n", command->name, separator,
                               command->arguments);
        tw_bytes_append_format(about, "\n  %-10s %s", *command->name ? command->name : "(none)", command->help);
    }
    tw_bytes_append_format(
        about, "\vEvery flag can also be set by a variable: --log-format by TIDEWIRE_LOG_FORMAT, and so on. The exit "
               "status is 0 on success, 1 on a failure at run time and 2 for a bad flag or file.");
}

tw_invocation tw_parse_command_line(const tw_program *program, int argc, char **argv, void *options)
{
    int error_code = tw_reserve_standard_streams();
    if (error_code)
        exit(tw_report_error(TW_EXIT_FAILED, "cannot replace a closed standard stream: %s", strerror(error_code)));
    parser self = {.program = program, .options = options};
    struct argp_option table[2 * MAX_FLAGS + 4];
    list_options(&self, table);
    tw_error error;
    for (int i = 1; i < argc; i++)
        if (!check_secret_flag(&self, argv[i], &error))
            exit(tw_report_error(TW_EXIT_BAD_INPUT, "%s: %s (see --help)", program->name, error.text));
    tw_bytes usage = {}, about = {};
    format_help(program, &usage, &about);
    argp_err_exit_status = TW_EXIT_BAD_INPUT;
    // In order, so that flags may follow arguments whatever POSIXLY_CORRECT says.
    argp_parse(
        &(struct argp){
            .options = table, .parser = parse_argument, .args_doc = (char *)usage.items, .doc = (char *)about.items},
        argc, argv, ARGP_IN_ORDER, nullptr, &self);
    free(usage.items);
    free(about.items);

    bool is_valid = select_command(&self, &error);
    for (int i = 0; i < self.use_count; i++) {
        is_valid = is_valid && apply_flag(&self, &self.uses[i], &error);
        free(self.uses[i].texts.items);
    }
    if (!is_valid)
        exit(tw_report_error(TW_EXIT_BAD_INPUT, "%s: %s (see --help)", program->name, error.text));
    return self.invocation;
}
