/* The backend for TIFF stacks and image sequences: one channel, slice and position of a catalogue,
 * as a movie. */
#pragma once

#include "source/images/catalogue.h"

typedef struct {
    int file, page; /* a file of -1 where the plane is missing */
} StPlaneAddress;

typedef struct {
    StBackend backend;
    StCatalogue catalogue;
    StPlaneAddress *planes; /* `depth` for each frame */
    int depth;              /* more than 1 for a maximum projection */
    int sample;             /* the channel within a page, or ST_CHANNEL_DEFAULT */
    bool raw_palettes;      /* a palette's indexes are the measurements */
} StStack;

/* With an empty catalogue. */
StStack *st_stack_new(void);

static inline void st_stack_free(StStack *stack) {
    st_backend_free(&stack->backend);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StStack, st_stack_free)

/* Sets the format, the depth, the cost and the page's own channels from one plane. */
bool st_stack_describe(StStack *stack, StPlaneAddress address, bool several_channels,
                       GError **error);

/* Chooses the planes, once the catalogue is filled, and completes the backend (select.c). */
bool st_stack_select(StStack *stack, const StSourceOptions *options, GError **error);
