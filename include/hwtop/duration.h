/* Every time in hwtop is a count of nanoseconds. These convert to and from people's units. */
#pragma once

#include <stdint.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

static inline double seconds_of(uint64_t nanoseconds)
{
    return (double)nanoseconds / NS_PER_SECOND;
}
