/* The advisor routes. */
#include "sqlbridge/server/route.h"

const sb_route sb_routes_advisor[] = {{0}};
