/* The buttons that play and step, the frame's number and time, and the choice of plots. */
#pragma once

#include "widget.h"

#define ST_TYPE_TRANSPORT (st_transport_get_type())
G_DECLARE_FINAL_TYPE(StTransport, st_transport, ST, TRANSPORT, GtkBox)

void st_transport_bind(StTransport *self, StSession *session);
