/* The user's language, for the programs' main(). */
#pragma once

/* Translates messages. Text is UTF-8 and numbers have a point in every locale, so that file names
 * survive the C locale and a number in a message can be typed back. */
void st_language_init(void);
