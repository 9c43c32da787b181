/* Decodes single PNG, JPEG and BMP files to grey. A decoder serves one thread, and keeps its
 * codec and buffers from file to file. */
#pragma once

#include "source/backend.h"

typedef struct StPictureDecoder StPictureDecoder;

StPictureDecoder *st_picture_decoder_new(void);
void st_picture_decoder_free(StPictureDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StPictureDecoder, st_picture_decoder_free)

/* Decodes a file, whatever its extension, and sets `info`'s format, bit_depth, channels and
 * colour. Fails with ST_ERROR_INPUT if it is unreadable, damaged or no picture. */
bool st_picture_decoder_load(StPictureDecoder *decoder, const char *path, StSourceInfo *info,
                             GError **error);

/* Writes the picture last loaded, in that format. `channel` is ST_CHANNEL_DEFAULT or 0 to 2, and
 * makes no difference to a grey picture. */
bool st_picture_decoder_copy(StPictureDecoder *decoder, int channel, uint8_t *pixels,
                             size_t row_stride, GError **error);
