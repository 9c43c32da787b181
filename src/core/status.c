#include "spiraltrack.h"

const char *st_status_name(StStatus status) {
    static const char *const names[] = {"ok",      "manual", "ambiguous",  "lost",
                                        "outside", "flat",   "unreadable", "pending"};
    return status <= ST_STATUS_PENDING ? names[status] : "";
}
