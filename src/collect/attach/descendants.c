#include "collect/attach/descendants.h"

#include <string.h>

#include "hwtop/text.h"
#include "proc/task_figures.h"

bool descendants_are_followed(const struct descendants *descendants)
{
    return descendants->events.monitor != NULL;
}

/* Without reports the rows would be estimates, so a lone process keeps the total as its row. */
bool descendants_defer_rows(const struct descendants *descendants)
{
    return descendants->is_summary &&
           descendants->forked >= (descendants->has_reports ? FORKED_THREADS : FORKED_PROCESSES);
}

static struct descendant *find(const struct descendants *descendants, pid_t tid)
{
    return map_get(&descendants->by_tid, (uint64_t)tid);
}

static bool is_alive(const struct descendant *task)
{
    return task && !task->has_exited;
}

/* Processes */

/* Its name comes from the records alone, as /proc may already show a later holder of the PID. */
static void set_details(struct lasting_process *process, const struct task_name *name)
{
    process->name.uid = name->uid;
    process->name.birth = name->birth;
    text_replace(&process->name.user, name->user);
    text_replace(&process->name.command, name->command);
}

static struct lasting_process *process_new(const struct task_name *name)
{
    struct lasting_process *process = xcalloc(1, sizeof *process);

    process->name = (struct task_name){.tid = name->pid, .pid = name->pid, .parent = name->parent};
    text_replace(&process->name.name, name->name);
    set_details(process, name);
    return process;
}

/* Root may have taken another user at any moment, and no record tells of that. */
static struct lasting_process *forget_user_if_root(struct lasting_process *process)
{
    if (process->name.uid == 0) {
        process->name.uid = ANY_USER;
        text_replace(&process->name.user, "");
    }
    return process;
}

static struct lasting_process *process_fork(struct descendant *parent,
                                            const struct task_record *record)
{
    struct task_name name = parent->process->name;

    name.parent = name.pid;
    name.pid = record->pid;
    name.birth = record->time;
    name.name = parent->comm;
    return forget_user_if_root(process_new(&name));
}

static void look_up_process(struct descendants *descendants, struct lasting_process *process)
{
    uint64_t now = os_now();
    pid_t pid = process->name.pid;
    const struct task_name *old = task_names_get(descendants->names, pid);
    uint64_t stale_at = old ? old->stale_at : 0;

    task_names_refresh(descendants->names, &pid, 1);
    const struct task_name *name = task_names_get(descendants->names, pid);
    if (name && name->stale_at != stale_at) /* or it is gone, and this is from before its exec */
        set_details(process, name);
    if (!stale_at)
        task_names_forget(descendants->names, pid);
    if (!process->first_look_up)
        process->first_look_up = now;
    process->last_look_up = now;
}

static void process_unref(struct lasting_process *process)
{
    if (--process->references)
        return;
    free(process->name.name);
    free(process->name.user);
    free(process->name.command);
    free(process);
}

/* Tasks */

static struct descendant *add_task(struct descendants *descendants, struct descendant fields,
                                   const char *comm)
{
    struct descendant *task = xcalloc(1, sizeof *task);

    *task = fields;
    snprintf(task->comm, sizeof task->comm, "%s", comm);
    task->process->references++;
    map_put(&descendants->by_tid, (uint64_t)task->tid, task);
    return *array_push(&descendants->all) = task;
}

static void free_task(struct descendants *descendants, struct descendant *task)
{
    if (find(descendants, task->tid) == task)
        map_remove(&descendants->by_tid, (uint64_t)task->tid);
    process_unref(task->process);
    free(task->readings);
    free(task->reported);
    free(task->counts);
    free(task);
}

struct ancestor *descendants_add_ancestor(struct descendants *descendants,
                                          const struct evlist *inherited,
                                          const struct task_name *process, pid_t tid, size_t among)
{
    struct ancestor *ancestor = *array_push(&descendants->ancestors) = xcalloc(1, sizeof *ancestor);

    ancestor->evlist = *inherited;
    ancestor->has_reports =
        inherited->report_fds &&
        task_events_add_reports(&descendants->events, inherited, among, ancestor) == 0;
    ancestor->rest = ancestor->has_reports ? REST_OWN : REST_UNKNOWN;
    add_task(descendants,
             (struct descendant){.state = DESCENDANT_ANCESTOR,
                                 .tid = tid,
                                 .birth = process->birth,
                                 .process = process_new(process),
                                 .ancestor = ancestor},
             process->name);
    return ancestor;
}

/* Records */

static void mark_mixed(struct ancestor *ancestor)
{
    if (ancestor->rest == REST_OWN)
        ancestor->rest = REST_MIXED;
}

static bool runs_as_root(void)
{
    struct os_self self;

    os_describe_self(&self);
    return self.uid == 0;
}

static void take_fork(struct descendants *descendants, const struct task_record *record)
{
    struct descendant *parent = find(descendants, record->parent_tid);
    bool is_process = record->pid != record->parent_pid;

    if (!is_alive(parent))
        return;
    /* A command is not looked up before its exec, but its children need its user. */
    if (!descendants->forked && parent->process->name.uid == ANY_USER && !runs_as_root())
        look_up_process(descendants, parent->process);
    add_task(
        descendants,
        (struct descendant){.tid = record->tid,
                            .birth = record->time,
                            .process = is_process ? process_fork(parent, record) : parent->process,
                            .ancestor = parent->ancestor},
        parent->comm);
    parent->ancestor->unreported++;
    if (descendants->forked != FORKED_PROCESSES)
        descendants->forked = is_process ? FORKED_PROCESSES : FORKED_THREADS;
}

/* An exec ends every other thread, and the one that made it takes the main thread's ID. */
static struct descendant *take_over_pid(struct descendants *descendants, pid_t pid)
{
    array_each (each, &descendants->all) {
        struct descendant *task = *each;

        if (is_alive(task) && task->process->name.pid == pid) {
            map_remove(&descendants->by_tid, (uint64_t)task->tid);
            map_put(&descendants->by_tid, (uint64_t)(task->tid = pid), task);
            return task;
        }
    }
    return NULL;
}

static void take_comm(struct descendants *descendants, const struct task_record *record)
{
    struct descendant *task = find(descendants, record->tid);

    if (task && task->has_exited && record->is_exec)
        task = take_over_pid(descendants, record->pid);
    if (!is_alive(task))
        return;
    memcpy(task->comm, record->comm, sizeof task->comm);
    if (record->tid == record->pid)
        text_replace(&task->process->name.name, record->comm);
    if (record->is_exec) {
        text_replace(&task->process->name.command, "");
        forget_user_if_root(task->process);
        task->process->first_look_up = 0;
    }
}

/* The evlist's next read includes them, so its unclaimed counts may wrap around until then. */
static void claim_counts(struct descendant *task)
{
    const struct evlist *evlist = &task->ancestor->evlist;

    for (size_t i = 0; i < evlist->count; i++) {
        evlist->unclaimed[i].enabled -= task->readings[i].enabled;
        evlist->unclaimed[i].running -= task->readings[i].running;
        for (size_t j = 0; j < evlist->groups[i].group->count; j++)
            evlist->unclaimed[i].values[j] -= task->readings[i].values[j];
    }
    task->reported = row_scratch(evlist->monitor->plan);
    task->reported_time = evlist_add_reported(evlist, task->readings, task->reported);
    free(task->readings);
    task->readings = NULL;
}

static void give_up_on(struct descendant *task)
{
    mark_mixed(task->ancestor);
    task->ancestor->unreported--;
    task->state = DESCENDANT_ENDED;
}

static void take_report(struct descendants *descendants, const struct task_event *event)
{
    struct descendant *task = find(descendants, event->record.tid);
    struct ancestor *ancestor = event->owner;

    if (!task || !ancestor->has_reports || task->ancestor != ancestor ||
        (task->state != DESCENDANT_YOUNG && task->state != DESCENDANT_OLD)) {
        mark_mixed(ancestor);
        return;
    }
    if (!task->readings)
        task->readings = xcalloc(ancestor->evlist.count, sizeof *task->readings);
    task->readings[event->group] = event->reading;
    if (++task->reports < ancestor->evlist.count)
        return;
    task->has_exited = true;
    if (task->state == DESCENDANT_OLD) {
        give_up_on(task);
        return;
    }
    claim_counts(task);
    ancestor->unreported--;
    task->state = DESCENDANT_EXITED;
}

static void take_exit(struct descendant *task)
{
    if (!task)
        return;
    task->has_exited = true;
    if (task->state == DESCENDANT_YOUNG && !task->ancestor->has_reports)
        task->state = DESCENDANT_EXITED;
}

static void take_event(void *context, const struct task_event *event)
{
    struct descendants *descendants = context;

    switch (event->record.type) {
    case PERF_RECORD_FORK: take_fork(descendants, &event->record); break;
    case PERF_RECORD_COMM: take_comm(descendants, &event->record); break;
    case PERF_RECORD_READ: take_report(descendants, event); break;
    case PERF_RECORD_EXIT: take_exit(find(descendants, event->record.tid)); break;
    default:
        descendants->has_losses = true;
        array_each (ancestor, &descendants->ancestors)
            (*ancestor)->rest = REST_UNKNOWN;
    }
}

void descendants_read(struct descendants *descendants)
{
    task_events_read(&descendants->events, take_event, descendants);
}

/* /proc */

static void read_figures(const struct descendants *descendants, struct descendant *task)
{
    struct figures figures;

    if (descendants->figures && thread_figures_read(&figures, task->process->name.pid, task->tid,
                                                    descendants->figures) == 0)
        task->figures = figures;
}

/* A process of root's is looked up again, ever more rarely, as it may yet take another user. */
static bool is_due(const struct lasting_process *process, uint64_t now, bool is_last)
{
    uint64_t pause = is_last ? 0 : (process->last_look_up - process->first_look_up) / 2;

    return !process->first_look_up ||
           (process->name.uid == 0 && process->last_look_up + pause < now);
}

void descendants_look_up(struct descendants *descendants, bool is_last)
{
    uint64_t now = os_now();

    array_each (each, &descendants->all) {
        struct descendant *task = *each;
        bool is_there = is_alive(task) || (is_last && task->state == DESCENDANT_ANCESTOR);

        if (descendants->forked && is_there && is_due(task->process, now, is_last))
            look_up_process(descendants, task->process);
        if (is_alive(task) && task->state == DESCENDANT_YOUNG)
            read_figures(descendants, task);
    }
}

void descendants_note_counted(struct descendants *descendants, pid_t tid)
{
    struct descendant *task = find(descendants, tid);

    if (task && task->state == DESCENDANT_YOUNG && !task->counts) {
        read_figures(descendants, task);
        task->at_open = task->figures;
    }
}

struct task_name descendant_name(struct descendant *task)
{
    struct task_name name = task->process->name;

    name.tid = task->tid;
    name.name = task->comm;
    name.birth = task->tid == name.pid ? name.birth : task->birth;
    return name;
}

void descendants_recall_name(const struct descendants *descendants, pid_t tid, bool is_unnamed,
                             struct task_name *name)
{
    struct descendant *task = find(descendants, tid);

    if (task && (is_unnamed || (task->has_exited && task->state != DESCENDANT_ANCESTOR)))
        *name = descendant_name(task);
}

bool descendants_is_old(const struct descendants *descendants, pid_t tid)
{
    const struct descendant *task = find(descendants, tid);

    return is_alive(task) && task->state == DESCENDANT_OLD;
}

void descendants_list_processes(const struct descendants *descendants, pid_t target, intset *pids)
{
    array_each (task, &descendants->all)
        if ((*task)->state == DESCENDANT_YOUNG && is_alive(*task) &&
            (*task)->ancestor->target == target)
            intset_add(pids, (*task)->process->name.pid);
}

/* Intervals */

struct descendant *descendants_claim(const struct descendants *descendants, pid_t tid)
{
    struct descendant *task = find(descendants, tid);

    return task && (task->state == DESCENDANT_EXITED || task->state == DESCENDANT_DONE ||
                    (task->state != DESCENDANT_OLD && descendants_defer_rows(descendants)))
               ? task
               : NULL;
}

/* A task that forks and exits between two looks may have a part of its counts in the last read. */
static uint64_t not_below_zero(uint64_t count)
{
    return count > INT64_MAX ? 0 : count;
}

bool ancestor_add_own_counts(struct ancestor *ancestor, struct row *row, uint64_t *time)
{
    const struct evlist *evlist = &ancestor->evlist;

    if (ancestor->rest != REST_OWN || ancestor->unreported)
        return false;
    for (struct reading *own = evlist->unclaimed; own < evlist->unclaimed + evlist->count; own++) {
        own->enabled = not_below_zero(own->enabled);
        own->running = not_below_zero(own->running);
        for (size_t i = 0; i < LENGTH(own->values); i++)
            own->values[i] = not_below_zero(own->values[i]);
    }
    *time = evlist_add_reported(evlist, evlist->unclaimed, row);
    return true;
}

static void age(struct descendant *task, bool defers)
{
    if (task->state == DESCENDANT_DONE || task->state == DESCENDANT_ENDED)
        task->state = DESCENDANT_FREE;
    else if (task->state == DESCENDANT_EXITED)
        task->state = DESCENDANT_DONE;
    else if (task->state == DESCENDANT_OLD && task->has_exited)
        give_up_on(task); /* its report is lost, or this kernel writes none */
    else if (task->state == DESCENDANT_YOUNG && !defers)
        task->state = DESCENDANT_OLD;
}

void descendants_end_interval(struct descendants *descendants)
{
    bool defers = descendants_defer_rows(descendants);
    size_t kept = 0;

    array_each (ancestor, &descendants->ancestors)
        if (!defers && (*ancestor)->rest == REST_MIXED)
            (*ancestor)->rest = REST_OWN;
    array_each (task, &descendants->all) {
        age(*task, defers);
        if ((*task)->state == DESCENDANT_FREE)
            free_task(descendants, *task);
        else
            descendants->all.at[kept++] = *task;
    }
    descendants->all.count = kept;
    descendants->missed = descendants->too_brief = 0;
}

void descendants_close(struct descendants *descendants)
{
    task_events_close(&descendants->events);
    array_each (task, &descendants->all)
        free_task(descendants, *task);
    array_each (ancestor, &descendants->ancestors)
        free(*ancestor);
    array_free(&descendants->all);
    array_free(&descendants->ancestors);
    map_free(&descendants->by_tid);
    *descendants = (struct descendants){0};
}
