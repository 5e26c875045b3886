/* Which of a file's channels is the strain, and whose it is. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "io/strain/file.h"
#include "lib/detector.h"

typedef struct {
    const cs_strain_listing *listing;
    const char *path;
    const char *detector; /* that the file's name tells, or NULL */
    cs_held_channel *held;
    int64_t count;
} choice;

const char *cs_detector_named_in(const char *text) {
    for (const char *at = text; *at; at++) {
        const cs_detector *site = NULL;
        if ((at == text || !isalnum((unsigned char)at[-1])) && isupper((unsigned char)at[0]) &&
            isdigit((unsigned char)at[1]) && !isalnum((unsigned char)at[2]) &&
            cs_detector_find((char[]){at[0], at[1], '\0'}, &site) == CS_OK)
            return site->name;
    }
    return NULL;
}

static bool has_detector(const char *channel) {
    return strchr(channel, ':') != NULL;
}

/* Each is a channel with its detector, or a detector alone. */
static bool share_detector(const char *a, const char *b) {
    const size_t length = strcspn(a, ":");
    return length == strcspn(b, ":") && strncasecmp(a, b, length) == 0;
}

static const char *owner_of(const choice *self, const cs_held_channel *channel) {
    return has_detector(channel->name) ? channel->name : self->detector;
}

static bool is_mask(const cs_held_channel *channel) {
    return strcasestr(channel->name, "MASK") != NULL;
}

static bool answers_to(const choice *self, const cs_held_channel *channel, const char *wanted) {
    const bool one_detector = !self->listing->every_detector;
    if (strcasecmp(wanted, channel->name) == 0 ||
        (channel->alias && strcasecmp(wanted, channel->alias) == 0))
        return true;
    if (has_detector(channel->name))
        return channel->takes_any_name && (one_detector || share_detector(wanted, channel->name));
    /* A channel that names no detector is whose the user says it is. */
    if (!has_detector(wanted))
        return channel->takes_any_name;
    if (!one_detector && (self->detector ? !share_detector(wanted, self->detector)
                                         : self->listing->wanted.count > 1))
        return false;
    return self->count == 1 || strcasecmp(strchr(wanted, ':') + 1, channel->name) == 0;
}

static cs_status take(const choice *self, cs_held_channel *channel, const char *wanted) {
    if (has_detector(channel->name))
        return cs_text_format(self->listing->pool, &channel->chosen, "%s", channel->name);
    if (wanted && has_detector(wanted))
        return cs_text_format(self->listing->pool, &channel->chosen, "%s", wanted);
    if (!self->detector)
        return cs_fail(CS_BAD_INPUT,
                       "%s: the channel %s names no detector; give --channel-name like H1:%s, or "
                       "put the detector in the file's name",
                       self->path, channel->name, channel->name);
    return cs_text_format(self->listing->pool, &channel->chosen, "%s:%s", self->detector,
                          channel->name);
}

static cs_status refuse(const choice *self, const char *wanted) {
    char names[400] = "";
    for (int64_t i = 0, used = 0; i < self->count && used + 1 < (int64_t)sizeof names; i++)
        used +=
            snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", self->held[i].name);
    return cs_fail(CS_BAD_INPUT, "%s holds %s; give one of them as --channel-name%s%s", self->path,
                   names, wanted ? ", not " : "", wanted ? wanted : "");
}

/* The name, if any, that rules out the channels which do not answer to it. */
static const char *wanted_instead(const choice *self, const cs_held_channel *channel) {
    const cs_texts wanted = self->listing->wanted;
    const char *owner = owner_of(self, channel);
    for (int i = 0; i < wanted.count; i++)
        if (!self->listing->every_detector || !has_detector(wanted.items[i]) || !owner ||
            share_detector(wanted.items[i], owner))
            return wanted.items[i];
    return NULL;
}

static cs_status consider(const choice *self, cs_held_channel *channel) {
    const cs_texts wanted = self->listing->wanted;
    for (int i = 0; i < wanted.count; i++)
        if (answers_to(self, channel, wanted.items[i]))
            return take(self, channel, wanted.items[i]);
    return is_mask(channel) || wanted_instead(self, channel) ? CS_OK : take(self, channel, NULL);
}

/* The first chosen channel that competes with this one, which may be itself; or NULL. */
static const cs_held_channel *first_rival(const choice *self, const cs_held_channel *channel) {
    const char *owner = channel->chosen ? channel->chosen : owner_of(self, channel);
    for (const cs_held_channel *other = self->held; other < self->held + self->count; other++)
        if (other->chosen &&
            (!self->listing->every_detector || !owner || share_detector(owner, other->chosen)))
            return other;
    return NULL;
}

cs_status cs_channels_choose(const cs_strain_listing *listing, const char *path,
                             cs_held_channel *held, int64_t count) {
    const char *slash = strrchr(path, '/');
    const choice self = {listing, path, cs_detector_named_in(slash ? slash + 1 : path), held,
                         count};
    for (int64_t i = 0; i < count; i++)
        CS_TRY(consider(&self, &held[i]));
    bool any = false;
    for (int64_t i = 0; i < count; i++) {
        const cs_held_channel *rival = held[i].chosen ? first_rival(&self, &held[i]) : NULL;
        if (rival && strcmp(rival->name, held[i].name) != 0)
            return refuse(&self, NULL);
        any |= held[i].chosen != NULL;
    }
    /* Where one detector's channel is misspelt, the others must not be searched without it. */
    for (int64_t i = 0; i < count && (!any || listing->every_detector); i++) {
        const char *wanted = held[i].chosen ? NULL : wanted_instead(&self, &held[i]);
        if (wanted && !first_rival(&self, &held[i]))
            return refuse(&self, wanted);
    }
    return any ? CS_OK : refuse(&self, NULL);
}
