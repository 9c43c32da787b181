/* A small dialog that asks for a value or two. */
#pragma once

#include "widget.h"

#define ST_TYPE_PROMPT (st_prompt_get_type())
G_DECLARE_FINAL_TYPE(StPrompt, st_prompt, ST, PROMPT, AdwWindow)

enum {
    ST_MAX_PROMPT_FIELDS = 2
};

typedef struct {
    const char *title, *explanation, *button;
    struct {
        const char *label, *value, *placeholder;
    } fields[ST_MAX_PROMPT_FIELDS];

    /* On failure the dialog stays open and shows why. */
    bool (*accept)(void *window, const char *const *values, GVariant *context, GError **error);
    GVariant *context; /* may be NULL */
} StQuestion;

void st_prompt(void *window, const StQuestion *question);
