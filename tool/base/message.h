/* What the command says on stderr, and how it ends. Messages are made safe for a terminal. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

enum exit_status { STATUS_FINE, STATUS_CHECK_FAILED, STATUS_CANNOT };

__attribute__((format(printf, 1, 2))) void notice(const char *format, ...);
/* Exits with STATUS_CANNOT. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

#endif
