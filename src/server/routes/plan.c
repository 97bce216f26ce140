/* The plan routes. */
#include "sqlbridge/server/route.h"

const sb_route sb_routes_plan[] = {{0}};
