/* The schema routes. */
#include "sqlbridge/server/route.h"

const sb_route sb_routes_schema[] = {{0}};
