/* The queue and the job shop, written for speed alone: no checks, and only the one figure that is returned.
   They draw the numbers that deskit draws, from Mersenne Twister states that Python has seeded. */

#include <math.h>
#include <stdint.h>

typedef struct { uint32_t state[624], used; } Twister;

static uint32_t next_word(Twister *t) {
    if (t->used == 624) {
        uint32_t *s = t->state;
#define TWIST(i, next, far) { \
        uint32_t y = (s[i] & 0x80000000u) | (s[next] & 0x7fffffffu); \
        s[i] = s[far] ^ (y >> 1) ^ (-(y & 1) & 0x9908b0dfu); }
        for (int i = 0; i < 227; i++) TWIST(i, i + 1, i + 397)
        for (int i = 227; i < 623; i++) TWIST(i, i + 1, i - 227)
        TWIST(623, 0, 396)
        t->used = 0;
    }
    uint32_t y = t->state[t->used++];
    y ^= y >> 11;
    y ^= (y << 7) & 0x9d2c5680u;
    y ^= (y << 15) & 0xefc60000u;
    return y ^ (y >> 18);
}

static double uniform(Twister *t) {
    uint32_t high = next_word(t) >> 5, low = next_word(t) >> 6;
    return (high * 67108864.0 + low) / 9007199254740992.0;
}

/* The streams are the arrivals' and the services'. */
double mm1(Twister *streams, double until, double mean_gap, double mean_service) {
    double clock = 0, area = 0, arrival = -mean_gap * log(uniform(streams)), finish = INFINITY;
    long waiting = 0;
    for (;;) {
        double time = arrival < finish ? arrival : finish;
        if (time > until) return (area + waiting * (until - clock)) / until;
        area += waiting * (time - clock);
        clock = time;
        if (arrival < finish) {
            arrival = clock - mean_gap * log(uniform(streams));
            waiting++;
        } else {
            finish = INFINITY;
        }
        if (waiting && finish == INFINITY) {
            waiting--;
            finish = clock - mean_service * log(uniform(streams + 1));
        }
    }
}

enum { GROUPS = 5, RING = 1 << 16, ARRIVAL = -1 };
typedef struct { double time; int task; } Event;

/* The list is sorted, with the next event last and one that never comes first. */
static void schedule(Event *list, int *size, double time, int task) {
    int at = (*size)++;
    for (; list[at - 1].time <= time; at--) list[at] = list[at - 1];
    list[at] = (Event){time, task};
}

/* The streams are the arrivals', the types' and each group's. A group of -1 ends a route. */
double jobshop(Twister *streams, double until, double mean_gap, int *idle, int *group_of, double *mean_of) {
    static int queues[GROUPS][RING];
    unsigned front[GROUPS] = {0}, back[GROUPS] = {0};
    Event list[64] = {{INFINITY, 0}, {0, ARRIVAL}};
    int size = 2, waiting = 0;
    double clock = 0, area = 0;
#define START(task, group) schedule(list, &size, \
    clock - mean_of[task] / 2 * log(uniform(streams + 2 + group) * uniform(streams + 2 + group)), task)
    while (list[size - 1].time <= until) {
        Event event = list[--size];
        int task = event.task, group;
        area += waiting * (event.time - clock);
        clock = event.time;
        if (task == ARRIVAL) {
            schedule(list, &size, clock - mean_gap * log(uniform(streams)), ARRIVAL);
            double u = uniform(streams + 1);
            task = 5 * (u > 0.3) + 4 * (u > 0.8);
        } else {
            group = group_of[task++];
            if (front[group] != back[group]) {
                int other = queues[group][front[group]++ % RING];
                waiting--;
                START(other, group);
            } else {
                idle[group]++;
            }
        }
        if ((group = group_of[task]) < 0) continue;
        if (idle[group]) {
            idle[group]--;
            START(task, group);
        } else {
            waiting++;
            queues[group][back[group]++ % RING] = task;
        }
    }
    return (area + waiting * (until - clock)) / until;
}
