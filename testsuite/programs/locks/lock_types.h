/* One interface over every type of lock. A -D option picks the type. */
#ifndef TESTSUITE_LOCK_TYPES_H
#define TESTSUITE_LOCK_TYPES_H

#include <pthread.h>
#include <threads.h>

#if defined(RWLOCK)
typedef pthread_rwlock_t lock_type;
#define INIT(lock) pthread_rwlock_init(lock, NULL)
#define CALL(verb) pthread_rwlock_##verb
#define LOCK pthread_rwlock_wrlock
#define TRY pthread_rwlock_trywrlock
#define TIMED pthread_rwlock_timedwrlock
#define CLOCKED pthread_rwlock_clockwrlock

#elif defined(SPINLOCK)
typedef pthread_spinlock_t lock_type;
#define INIT(lock) pthread_spin_init(lock, PTHREAD_PROCESS_PRIVATE)
#define CALL(verb) pthread_spin_##verb

#elif defined(C11_MUTEX)
typedef mtx_t lock_type;
#define INIT(lock) mtx_init(lock, mtx_timed)
#define CALL(verb) mtx_##verb
#define TIMED mtx_timedlock

#else
#ifndef SETTING
#define SETTING pthread_mutexattr_settype
#endif
#ifndef VALUE
#define VALUE PTHREAD_MUTEX_NORMAL
#endif
typedef pthread_mutex_t lock_type;
static inline int init_mutex(pthread_mutex_t *mutex) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    return SETTING(&attributes, VALUE) || pthread_mutex_init(mutex, &attributes);
}
#define INIT init_mutex
#define CALL(verb) pthread_mutex_##verb
#define TIMED pthread_mutex_timedlock
#define CLOCKED pthread_mutex_clocklock
#endif

#ifndef LOCK
#define LOCK CALL(lock)
#define TRY CALL(trylock)
#endif
#define UNLOCK CALL(unlock)
#define DESTROY CALL(destroy)

#endif
