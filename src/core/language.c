#include "core/language.h"

#include "config.h"

#include <glib.h>
#include <langinfo.h>
#include <libintl.h>
#include <locale.h>

void st_language_init(void) {
    setlocale(LC_ALL, "");
    /* A UTF-8 locale stays, since fonts and input methods take their language from it. */
    if (!g_str_equal(nl_langinfo(CODESET), "UTF-8"))
        setlocale(LC_CTYPE, "C.UTF-8");
    setlocale(LC_NUMERIC, "C");
    const char *uninstalled = g_getenv("SPIRALTRACK_LOCALE_DIR");
    bindtextdomain(GETTEXT_PACKAGE, uninstalled ? uninstalled : ST_LOCALE_DIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}
