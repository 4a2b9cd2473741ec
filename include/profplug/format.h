/* The recording: a header, then typed records, in the writer's byte order.

   The file is the runtime's working memory, so a reader may meet it at any instant. Records are
   only appended, and each is whole before its type is set. Counters change in place. A reference
   may lead past `used` in a copy of a live file; it then reads as "unknown". */
#ifndef PROFPLUG_FORMAT_H
#define PROFPLUG_FORMAT_H

#include "format/code.h"
#include "format/descriptors.h"
#include "format/header.h"
#include "format/locks.h"
#include "format/mailbox.h"
#include "format/memory.h"
#include "format/names.h"
#include "format/paths.h"
#include "format/problems.h"
#include "format/resources.h"
#include "format/threads.h"
#include "format/trace.h"
#include "format/wall.h"

#endif
