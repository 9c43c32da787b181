/* The parts of a Phantom cine file that FFmpeg does not pass on. */
#pragma once

#include "source/video/packets.h"

/* Moves a packet's position from its image's annotation to the pixels, and sets its size. */
bool st_cine_locate(int fd, StPacket *packet);

/* The camera's time for each of the first `count` images, in seconds, or NULL. */
double *st_cine_times(int fd, int count);
