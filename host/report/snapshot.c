#include "host/report/snapshot.h"

#include <inttypes.h>

#include "common/text.h"

// A method has the first four, and a run the last. All but the first are gas.
enum figure { CALLS, LEAST, MEDIAN, MOST, GAS, FIGURE_COUNT };
static const char *const FIGURE_NAMES[] = {"calls", "least", "median", "most", "gas"};

static const char METHOD[] = "method ", FAILED[] = " failed";

struct measure {
    uint64_t figures[FIGURE_COUNT];
    bool failed;
    unsigned namesakes;
};

struct gas_snapshot {
    GTree *measures; // struct measure, by its subject: `test vault::withdraws`
};

static int by_subject(const void *left, const void *right, G_GNUC_UNUSED void *user)
{
    return strcmp(left, right);
}

struct gas_snapshot *snapshot_create(void)
{
    struct gas_snapshot *snapshot = g_new(struct gas_snapshot, 1);
    snapshot->measures = g_tree_new_full(by_subject, NULL, g_free, g_free);
    return snapshot;
}

void snapshot_destroy(struct gas_snapshot *snapshot)
{
    if (snapshot)
        g_tree_unref(snapshot->measures);
    g_free(snapshot);
}

static bool has_figure(const char *subject, enum figure figure)
{
    return g_str_has_prefix(subject, METHOD) == (figure != GAS);
}

static void add_measure(struct gas_snapshot *snapshot, const char *kind, const char *name,
                        struct measure measure)
{
    GString *subject = g_string_append_c(g_string_new(kind), ' ');
    text_append_one_line(subject, name, -1);
    struct measure *first = g_tree_lookup(snapshot->measures, subject->str);
    if (first)
        g_string_append_printf(subject, "#%u", ++first->namesakes + 1);
    g_tree_insert(snapshot->measures, g_string_free(subject, false),
                  g_memdup2(&measure, sizeof measure));
}

void snapshot_add_run(struct gas_snapshot *snapshot, const char *kind, const char *name,
                      uint64_t gas, bool failed)
{
    add_measure(snapshot, kind, name, (struct measure){.figures[GAS] = gas, .failed = failed});
}

void snapshot_add_method(struct gas_snapshot *snapshot, const struct method_cost *cost)
{
    add_measure(snapshot, "method", cost->name,
                (struct measure){.figures = {cost->calls, cost->least, cost->median, cost->most}});
}

#define FOR_EACH_MEASURE(node, snapshot)                                                           \
    for (GTreeNode * (node) = g_tree_node_first((snapshot)->measures); (node);                     \
         (node) = g_tree_node_next(node))

void snapshot_append_lines(GString *out, const struct gas_snapshot *snapshot)
{
    FOR_EACH_MEASURE (node, snapshot) {
        const char *subject = g_tree_node_key(node);
        const struct measure *measure = g_tree_node_value(node);
        g_string_append(out, subject);
        for (enum figure i = 0; i < FIGURE_COUNT; i++) {
            if (has_figure(subject, i))
                g_string_append_printf(out, " %s=%" PRIu64, FIGURE_NAMES[i], measure->figures[i]);
        }
        g_string_append_printf(out, "%s\n", measure->failed ? FAILED : "");
    }
}

// Takes `NAME=NUMBER` off the end of the line. A name may hold anything, so lines are read
// backwards.
static bool take_figure(char *line, const char *name, uint64_t *value_ret)
{
    char *word = strrchr(line, ' ');
    if (!word || !g_str_has_prefix(word + 1, name) || word[1 + strlen(name)] != '=' ||
        !text_parse_u64(word + 2 + strlen(name), value_ret))
        return false;
    *word = '\0';
    return true;
}

static bool parse_line(struct gas_snapshot *snapshot, char *line, GError **error)
{
    struct measure measure = {.failed = g_str_has_suffix(line, FAILED)};
    if (measure.failed)
        line[strlen(line) - strlen(FAILED)] = '\0';
    for (enum figure i = FIGURE_COUNT; i-- > 0;) {
        if (has_figure(line, i) && !take_figure(line, FIGURE_NAMES[i], &measure.figures[i]))
            return error_fail(error, "expected `%s=NUMBER`, as --snapshot writes it",
                              FIGURE_NAMES[i]);
    }
    char *subject = text_one_line(line);
    bool is_new = !g_tree_lookup(snapshot->measures, subject) ||
                  error_fail(error, "%s is there twice", subject);
    g_tree_insert(snapshot->measures, subject, g_memdup2(&measure, sizeof measure));
    return is_new;
}

struct gas_snapshot *snapshot_parse(const char *text, size_t size, GError **error)
{
    if (!g_utf8_validate_len(text, size, NULL))
        return error_null(error, "it is not UTF-8 text");
    g_autoptr(gas_snapshot) snapshot = snapshot_create();
    size_t start = text_byte_order_mark(text, size), number = 1;
    g_autofree char *lines = g_strndup(text + start, size - start);
    for (char *rest = lines; rest; number++) {
        char *line = g_strstrip(strsep(&rest, "\n"));
        if (*line && *line != '#' && !parse_line(snapshot, line, error)) {
            error_prefix(error, "line %zu: ", number);
            return NULL;
        }
    }
    return g_steal_pointer(&snapshot);
}

// The first five go from the least to the most serious.
enum gas_change { SAME, SHRANK, TOLERATED, GREW, FAILS, NEW, GONE, CHANGE_COUNT };
static const char *const CHANGE_HEADINGS[] = {
    [SHRANK] = "Shrank",
    [TOLERATED] = "Grew within the tolerance",
    [GREW] = "Grew",
    [FAILS] = "Fails now, so its gas cannot be compared",
    [NEW] = "Not in the snapshot",
    [GONE] = "In the snapshot, but did not run",
};

// Appends the figures that differ.
static enum gas_change compare(const struct measure *before, const struct measure *now,
                               double tolerance, GString *out)
{
    if (now->failed && !before->failed)
        return FAILS;
    enum gas_change worst = SAME;
    for (enum figure i = LEAST; i < FIGURE_COUNT; i++) {
        uint64_t old = before->figures[i], new = now->figures[i];
        if (old == new)
            continue;
        double percent = 100 * ((double)new - (double)old) / (double)MAX(old, 1);
        g_string_append_printf(out, "%s %s %" PRIu64 " -> %" PRIu64 " (%+.2f%%)",
                               worst == SAME ? ":" : ",", FIGURE_NAMES[i], old, new, percent);
        enum gas_change change = percent > tolerance || tolerance == 0 ? GREW : TOLERATED;
        worst = MAX(worst, new < old ? SHRANK : change);
    }
    if (worst != SAME && before->figures[CALLS] != now->figures[CALLS])
        g_string_append_printf(out, ", calls %" PRIu64 " -> %" PRIu64, before->figures[CALLS],
                               now->figures[CALLS]);
    return worst;
}

struct comparison {
    GString *lines[CHANGE_COUNT];
    size_t counts[CHANGE_COUNT];
    GString *culprits; // the first few that grew or fail
};

static void add_change(struct comparison *comparison, enum gas_change change, const char *subject,
                       const char *figures)
{
    enum { MOST_CULPRITS = 3 };
    g_string_append_printf(comparison->lines[change], "  %s%s\n", subject, figures);
    comparison->counts[change]++;
    size_t culprits = comparison->counts[GREW] + comparison->counts[FAILS];
    if ((change == GREW || change == FAILS) && culprits <= MOST_CULPRITS + 1)
        g_string_append_printf(comparison->culprits, "%s%s", culprits > 1 ? ", " : "",
                               culprits > MOST_CULPRITS ? "..." : subject);
}

static bool conclude(const struct comparison *comparison, size_t compared, GString *out,
                     GError **error)
{
    static const enum gas_change order[] = {GONE, NEW, SHRANK, TOLERATED, FAILS, GREW};
    const size_t *counts = comparison->counts;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        if (counts[order[i]])
            g_string_append_printf(out, "\n%s:\n%s", CHANGE_HEADINGS[order[i]],
                                   comparison->lines[order[i]]->str);
    }
    if (compared == 0)
        return error_fail(error, "it has none of the methods and runs of this profile");
    if (counts[GREW] || counts[FAILS])
        return error_fail(error, "%zu of %zu %s: %s", counts[GREW] + counts[FAILS], compared,
                          counts[FAILS] ? "grew or began to fail" : "grew",
                          comparison->culprits->str);
    g_string_append_printf(out, "\nNone of %zu grew%s.\n", compared,
                           counts[TOLERATED] ? " beyond the tolerance" : "");
    return true;
}

bool snapshot_check(const struct gas_snapshot *before, const struct gas_snapshot *now,
                    double tolerance, GString *out, GError **error)
{
    struct comparison comparison = {.culprits = g_string_new(NULL)};
    for (enum gas_change i = 0; i < CHANGE_COUNT; i++)
        comparison.lines[i] = g_string_new(NULL);
    FOR_EACH_MEASURE (node, now) {
        g_autoptr(GString) figures = g_string_new(NULL);
        const struct measure *old = g_tree_lookup(before->measures, g_tree_node_key(node));
        enum gas_change change =
            old ? compare(old, g_tree_node_value(node), tolerance, figures) : NEW;
        add_change(&comparison, change, g_tree_node_key(node), figures->str);
    }
    FOR_EACH_MEASURE (node, before) {
        if (!g_tree_lookup(now->measures, g_tree_node_key(node)))
            add_change(&comparison, GONE, g_tree_node_key(node), "");
    }
    size_t compared = (size_t)g_tree_nnodes(now->measures) - comparison.counts[NEW];
    bool holds = conclude(&comparison, compared, out, error);
    for (enum gas_change i = 0; i < CHANGE_COUNT; i++)
        g_string_free(comparison.lines[i], true);
    g_string_free(comparison.culprits, true);
    return holds;
}
