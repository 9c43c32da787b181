/* Guesses what a mistyped word meant. */
#include "cli/cli.h"

enum {
    LONGEST_WORD = 32
};

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            int best = MIN(MIN(edits[i - 1][j], edits[i][j - 1]) + 1, edits[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    return edits[a_length][b_length];
}

const char *cli_suggest(const char *typed, const char *const *choices) {
    int length = (int)strnlen(typed, LONGEST_WORD);
    int allowed = length <= 4 ? 1 : 2;
    const char *best = NULL;
    for (int fewest = allowed + 1; *choices; choices++) {
        int edits = edit_distance(typed, length, *choices, (int)strnlen(*choices, LONGEST_WORD));
        if (length > 1 && (g_str_has_prefix(*choices, typed) || g_str_has_prefix(typed, *choices)))
            edits = MIN(edits, allowed);
        if (edits < fewest) {
            fewest = edits;
            best = *choices;
        }
    }
    return best;
}
