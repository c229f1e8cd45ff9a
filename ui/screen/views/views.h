/*
 * The list of views, which Tab, the keys, the key bar, the help and the settings file all go by.
 * A new view is a file in this folder that defines NAME_view, and its line below.
 */
#pragma once

#include "screen/model/view.h"

#define EACH_VIEW(VIEW)                                                                            \
    VIEW(overview)                                                                                 \
    VIEW(cores)                                                                                    \
    VIEW(tasks)                                                                                    \
    VIEW(history)                                                                                  \
    VIEW(topdown)                                                                                  \
    VIEW(functions)                                                                                \
    VIEW(details)

#define DECLARE_VIEW(name) extern const struct view_ops name##_view;
EACH_VIEW(DECLARE_VIEW)

#define LIST_VIEW(name) &name##_view,
static const struct view_ops *const views[] = {EACH_VIEW(LIST_VIEW)};
