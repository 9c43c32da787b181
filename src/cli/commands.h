/* The commands, in the order that --help lists them. */
#pragma once

/* clang-format off */
#define CLI_COMMANDS(X) \
    /* The main job */ \
    X(track) \
    X(batch) \
    /* Looking at a movie */ \
    X(info) \
    /* From tracks to results */ \
    X(measure) \
    X(plot) \
    X(render) \
    /* Images */ \
    X(filter) \
    X(find) \
    X(outline) \
    /* Test movies */ \
    X(synth) \
    /* Hardware */ \
    X(devices)
/* clang-format on */
