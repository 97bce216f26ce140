/* The two forms in which servers of the MySQL family give a plan. */
#pragma once

#include "engine.h"

/* From MySQL's FORMAT=TREE. */
void sb_plan_read_tree(sb_planning *planning, sb_str text);
/* From MariaDB's FORMAT=JSON. */
void sb_plan_read_mariadb(sb_planning *planning, sb_json json);
