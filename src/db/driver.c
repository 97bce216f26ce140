/* The drivers of this build. SB_DRIVERS comes from CMakeLists.txt. */
#include "driver.h"

#define DRIVER(name) extern const sb_driver sb_##name##_driver;
SB_DRIVERS
#undef DRIVER

#define DRIVER(name) &sb_##name##_driver,
const sb_driver *const sb_drivers[] = {SB_DRIVERS nullptr};

const sb_driver *sb_driver_named(sb_str engine) {
    sb_dialect dialect = sb_dialect_named(engine);
    const sb_driver *const *driver = sb_drivers;
    while (*driver && (*driver)->dialect != dialect)
        driver++;
    return *driver;
}
