# shellcheck shell=bash disable=SC2034,SC2154 # for the rows; run sets baseline
# How each profiler is put in front of a command.

run=(profplug run --)
as_baseline=(env "PROFPLUG_RUNTIME=$baseline/lib/libprofplug.so.0")

# profplug and gperftools ask for 500 samples a second, and get one at each of the kernel's ticks,
# which is 250 on Debian. perf would get all that it asked for.
gperftools_cpu=(env LD_PRELOAD=libprofiler.so.0 CPUPROFILE=gperftools.prof CPUPROFILE_FREQUENCY=500)
perf_record=(perf record --quiet --no-buildid --no-buildid-cache --no-bpf-event -e cpu-clock:u -F 250
    --call-graph dwarf -o perf.prof --)

gperftools_heap=(env LD_PRELOAD=libtcmalloc.so.4 HEAPPROFILE=peer.gperftools)
heaptrack=(heaptrack -o peer.heaptrack)
jemalloc=(env LD_PRELOAD=libjemalloc.so.2)
jemalloc_sampling=("${jemalloc[@]}" 'MALLOC_CONF=prof:true,prof_final:true,prof_prefix:peer.jemalloc')
uftrace_record=(uftrace record --no-libcall --no-event --data=peer.uftrace)
# XRay drops calls of under 5 µs unless it is told not to.
xray_ring=(env XRAY_OPTIONS=xray_logfile_base=peer. XRAY_FDR_OPTIONS=func_duration_threshold_us=0)
xray_stream=(env XRAY_OPTIONS=xray_logfile_base=peer.:patch_premain=true:xray_mode=xray-basic
    XRAY_BASIC_OPTIONS=func_duration_threshold_us=0)

# peer COMMAND...: runs `told` or `timed` for a contender that must write a file called peer.*.
peer() {
    leaves='peer.*' "$@"
}
