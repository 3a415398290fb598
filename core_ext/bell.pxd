# A *bell* is a word in shared memory on which one process waits for the game. Waking a process by
# its bell costs less than writing to its pipe. The pipe is still the only way to reach a process
# that is not listening, and none ever listens on a system without futexes.
from libc.stdint cimport int32_t


cdef extern from * nogil:
    """
    #ifdef __linux__
    #include <linux/futex.h>
    #include <sys/syscall.h>
    #include <time.h>
    #include <unistd.h>
    #define HAS_FUTEX 1
    #define futex_wake(word) syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0)
    #define futex_wait(word, value, nanoseconds) \\
        syscall(SYS_futex, word, FUTEX_WAIT, value, &(struct timespec){0, nanoseconds}, NULL, 0)
    #else
    #define HAS_FUTEX 0
    #define futex_wake(word) ((void)0)
    #define futex_wait(word, value, nanoseconds) ((void)0)
    #endif
    #define swap_word(word, value) __atomic_exchange_n(word, value, __ATOMIC_SEQ_CST)
    """
    const bint HAS_FUTEX
    void futex_wake(int32_t* word)
    void futex_wait(int32_t* word, int32_t value, long nanoseconds)
    int32_t swap_word(int32_t* word, int32_t value)
    bint replace_word "__sync_bool_compare_and_swap" (int32_t* word, int32_t old, int32_t new)

cdef enum:
    AWAY = 0  # its owner is at work, or reads its pipe
    LISTENING = 1  # its owner is about to sleep, so ringing needs no system call
    ASLEEP = 2
    RUNG = 3
    # The longest sleep. A process that dies rings no bell, so only the pipe tells of it.
    SLEEP_NANOSECONDS = 20_000_000


cdef inline void listen(int32_t* bell) noexcept nogil:
    """Call it before handing the game over, since the game may come back at once."""
    swap_word(bell, LISTENING if HAS_FUTEX else AWAY)


cdef inline bint wake(int32_t* bell, int32_t state) noexcept nogil:
    """RUNG gives its owner the game, and AWAY sends it to its pipe. False if it is not waiting."""
    if replace_word(bell, LISTENING, state):
        return True
    if not replace_word(bell, ASLEEP, state):
        return False
    futex_wake(bell)
    return True


cdef inline bint wait_for_ring(int32_t* bell) noexcept nogil:
    """After False, whatever comes next comes through the pipe."""
    if replace_word(bell, LISTENING, ASLEEP):
        futex_wait(bell, ASLEEP, SLEEP_NANOSECONDS)
    return swap_word(bell, AWAY) == RUNG
