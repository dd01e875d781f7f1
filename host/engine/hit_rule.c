// The hit rules of breakpoints and watchpoints.
#include "common/text.h"
#include "host/engine/trigger.h"

bool hit_rule_parse(const char *text, struct hit_rule *rule_ret, GError **error)
{
    g_autofree char *copy = g_strstrip(g_strdup(text ?: ""));
    struct hit_rule rule = {.kind = HITS_FROM};
    if (copy[0]) {
        size_t length = strspn(copy, ">=%");
        g_autofree char *sign = g_strndup(copy, length);
        static const char *const signs[] = {"", "=", "==", ">", ">=", "%", NULL};
        if (!g_strv_contains(signs, sign) ||
            !text_parse_u64(g_strchug(copy + length), &rule.number) || rule.number == UINT64_MAX ||
            (sign[0] == '%' && rule.number == 0))
            return error_fail(error, "`%s` is not a hit condition; write 5, >5, >=5 or %%5", text);
        rule.kind = sign[0] == '%' ? HITS_MULTIPLE : sign[0] == '>' ? HITS_FROM : HITS_EXACTLY;
        rule.number += strcmp(sign, ">") == 0;
    }
    *rule_ret = rule;
    return true;
}

uint64_t hit_rule_skip(const struct hit_rule *rule, uint64_t hits)
{
    if (rule->kind == HITS_MULTIPLE)
        return rule->number - 1 - hits % rule->number;
    if (hits < rule->number)
        return rule->number - 1 - hits;
    return rule->kind == HITS_EXACTLY ? UINT64_MAX : 0;
}
