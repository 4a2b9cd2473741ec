#include "support/support.h"

Test(ranks, four_local_ranks_report_as_one) {
    build("server", "services/server.c", "");
    write_file("rank.sh", "echo leak $((OMPI_COMM_WORLD_RANK == 2 ? 50 : 1)) | ./server\n");
    cr_assert_eq(record("on", "mpirun --allow-run-as-root --oversubscribe --host localhost:4 "
                              "--mca oob_tcp_if_include lo -n 4 sh rank.sh")
                     .status,
                 0);
    expect_number(count_at(report_of("rec"), "processes[*]"), 4);
    expect_number(number_at(report_of("rec"), "counters.FD_LIVE.total"), 53);
    expect_number(number_at(report_of("--process rank2 rec"), "counters.FD_LIVE.total"), 50);
    expect_contains(run_ok("profplug report --by rank rec"), "rank2, 1 process");
}
