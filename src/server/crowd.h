/* How a request's thread is scheduled when there are more requests than cores. */
#pragma once

/* Call it on the thread that is about to serve one of `requests` in flight. */
void sb_crowd_adapt(int requests);
