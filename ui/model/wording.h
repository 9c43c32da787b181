/* The library's messages in the window's terms. */
#pragma once

/* Valid UTF-8, with the titles of the window's controls in place of the command line's options. */
char *st_reword(const char *message);
