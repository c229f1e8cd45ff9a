# Prometheus recording rules for hwtop's overview preset; see hwtop-fleet(7).
# Every ratio divides summed counts, so a busy host weighs more than an idle one.
groups:
  - name: hwtop
    rules:
      # A host.
      - record: instance:hwtop_events:rate5m
        expr: rate(hwtop_events_total[5m])
      - record: instance:hwtop_ipc:ratio_rate5m
        expr: >-
          instance:hwtop_events:rate5m{event="instructions"}
          / ignoring (event) (instance:hwtop_events:rate5m{event="cycles"} > 0)
      - record: instance:hwtop_branch_miss:ratio_rate5m
        expr: >-
          instance:hwtop_events:rate5m{event=~"branch-misses|BR_MIS_PRED_RETIRED"}
          / ignoring (event) (instance:hwtop_events:rate5m{event=~"branches|BR_RETIRED"} > 0)
      - record: instance:hwtop_cache_miss:ratio_rate5m
        expr: >-
          instance:hwtop_events:rate5m{event="cache-misses"}
          / ignoring (event) (instance:hwtop_events:rate5m{event="cache-references"} > 0)
      - record: instance:hwtop_topdown:ratio_rate5m
        expr: >-
          rate(hwtop_topdown_cycles_total[5m])
          / (rate(hwtop_topdown_base_cycles_total[5m]) > 0)

      # A container or a service. A cgroup has only its own tasks, not those of cgroups below it.
      - record: instance_cgroup:hwtop_events:rate5m
        expr: rate(hwtop_cgroup_events_total[5m])
      - record: instance_cgroup:hwtop_ipc:ratio_rate5m
        expr: >-
          instance_cgroup:hwtop_events:rate5m{event="instructions"}
          / ignoring (event) (instance_cgroup:hwtop_events:rate5m{event="cycles"} > 0)
      - record: instance_cgroup:hwtop_branch_miss:ratio_rate5m
        expr: >-
          instance_cgroup:hwtop_events:rate5m{event=~"branch-misses|BR_MIS_PRED_RETIRED"}
          / ignoring (event) (instance_cgroup:hwtop_events:rate5m{event=~"branches|BR_RETIRED"} > 0)
      - record: instance_cgroup:hwtop_cache_miss:ratio_rate5m
        expr: >-
          instance_cgroup:hwtop_events:rate5m{event="cache-misses"}
          / ignoring (event) (instance_cgroup:hwtop_events:rate5m{event="cache-references"} > 0)
      - record: instance_cgroup:hwtop_topdown:ratio_rate5m
        expr: >-
          rate(hwtop_cgroup_topdown_cycles_total[5m])
          / (rate(hwtop_cgroup_topdown_base_cycles_total[5m]) > 0)

      # The fleet. A host that lacks either count of a ratio is left out of both sums.
      - record: fleet:hwtop_ipc:ratio_rate5m
        expr: >-
          sum(instance:hwtop_events:rate5m{event="instructions"} and ignoring (event) instance:hwtop_ipc:ratio_rate5m)
          / sum(instance:hwtop_events:rate5m{event="cycles"} and ignoring (event) instance:hwtop_ipc:ratio_rate5m)
      - record: fleet:hwtop_branch_miss:ratio_rate5m
        expr: >-
          sum(instance:hwtop_events:rate5m{event=~"branch-misses|BR_MIS_PRED_RETIRED"} and ignoring (event) instance:hwtop_branch_miss:ratio_rate5m)
          / sum(instance:hwtop_events:rate5m{event=~"branches|BR_RETIRED"} and ignoring (event) instance:hwtop_branch_miss:ratio_rate5m)
      - record: fleet:hwtop_cache_miss:ratio_rate5m
        expr: >-
          sum(instance:hwtop_events:rate5m{event="cache-misses"} and ignoring (event) instance:hwtop_cache_miss:ratio_rate5m)
          / sum(instance:hwtop_events:rate5m{event="cache-references"} and ignoring (event) instance:hwtop_cache_miss:ratio_rate5m)
      # Only some CPUs have the share "smt". All shares divide by the same cycles, to add up to 1.
      - record: fleet:hwtop_topdown:ratio_rate5m
        expr: >-
          sum by (name) (rate(hwtop_topdown_cycles_total[5m]))
          / on () group_left () (sum(max without (name) (rate(hwtop_topdown_base_cycles_total[5m]))) > 0)
