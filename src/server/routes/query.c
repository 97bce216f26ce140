/* The query routes. */
#include "sqlbridge/server/route.h"

const sb_route sb_routes_query[] = {{0}};
