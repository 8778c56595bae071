// Java's monitors: thin locks in the object's header, which inflate under contention, for wait, and to make
// room for a hash. Every function that takes a Thread is called by that thread, in the Java state.
#pragma once

#include <cstdint>

#include "runtime/threads/thread.h"

namespace fathom::vm {

// `object` is not null. It may stop for the collector, and never throws.
void MonitorEnter(Thread* thread, Ref object);
// For JNI, whose locks belong to no frame. The thread releases what it still holds when it detaches.
void MonitorEnterFromNative(Thread* thread, Handle object);
// False, with nothing thrown, if the thread is not the owner. It never stops.
bool MonitorExit(Thread* thread, Ref object);
bool HoldsMonitor(const Thread* thread, Ref object);

// These throw IllegalMonitorStateException, and the first also InterruptedException and
// IllegalArgumentException. Zero milliseconds mean for ever.
void MonitorWait(Thread* thread, Ref object, int64_t milliseconds);
void MonitorNotify(Thread* thread, Ref object);
void MonitorNotifyAll(Thread* thread, Ref object);

// Null if it is free. The world must be stopped.
Thread* MonitorOwner(Ref object);

}  // namespace fathom::vm
