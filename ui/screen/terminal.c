#include "screen/terminal.h"

#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#define ESCAPE_DELAY_MS 10
#define MOUSE_OFF "\033[?1006;1000l"

enum { WATCH_KEYS, WATCH_SIGNALS };

struct pen {
    bool ready;
    attr_t attributes;
    short pair;
};

struct terminal {
    SCREEN *screen;
    FILE *keys;
    struct pollfd watched[TERMINAL_WATCHED];
    sigset_t signals; /* those that come through the descriptor */
    int colors;
    struct style styles[ROLE_COUNT]; /* the theme that the pens were made for */
    struct theme palette;            /* the same, unless there are no colours */
    struct pen pens[ROLE_COUNT][ROLE_COUNT];
    struct grid shown;
};

static const int fatal_signals[] = {SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGQUIT,
                                    SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGTRAP};

/* All that a signal handler needs to restore the terminal, as it may not call curses. */
static struct {
    struct termios modes;
    char sequence[256];
    struct sigaction previous[LENGTH(fatal_signals)];
} rescue;

static void release_fatal_signals(void)
{
    for (size_t i = 0; i < LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &rescue.previous[i], NULL);
}

static void restore_and_die(int signal)
{
    if (write(STDOUT_FILENO, rescue.sequence, strlen(rescue.sequence)) >= 0)
        tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
    release_fatal_signals();
    raise(signal);
}

static const char *capability(const char *name)
{
    const char *sequence = tigetstr(name);

    return sequence ? sequence : "";
}

static void catch_fatal_signals(void)
{
    struct sigaction action = {.sa_handler = restore_and_die};

    snprintf(rescue.sequence, sizeof rescue.sequence, "%s%s%s%s%s", has_mouse() ? MOUSE_OFF : "",
             capability("sgr0"), capability("cnorm"), capability("rmkx"), capability("rmcup"));
    for (size_t i = 0; i < LENGTH(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &rescue.previous[i]);
        if (rescue.previous[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

static void watch_signals(struct terminal *terminal)
{
    sigemptyset(&terminal->signals);
    sigaddset(&terminal->signals, SIGWINCH);
    sigaddset(&terminal->signals, SIGTSTP);
    sigaddset(&terminal->signals, SIGCONT);
    sigprocmask(SIG_BLOCK, &terminal->signals, NULL);
    terminal->watched[WATCH_SIGNALS] = (struct pollfd){
        .fd = signalfd(-1, &terminal->signals, SFD_NONBLOCK | SFD_CLOEXEC), .events = POLLIN};
}

/* Terminals send these whatever their description says. */
static void define_common_keys(void)
{
    static const struct {
        const char *sequence;
        int code;
    } keys[] = {
        {"\033[A", KEY_UP},     {"\033[B", KEY_DOWN},   {"\033[C", KEY_RIGHT}, {"\033[D", KEY_LEFT},
        {"\033[H", KEY_HOME},   {"\033[F", KEY_END},    {"\033[1~", KEY_HOME}, {"\033[4~", KEY_END},
        {"\033[5~", KEY_PPAGE}, {"\033[6~", KEY_NPAGE}, {"\033[Z", KEY_BTAB},
    };

    for (size_t i = 0; i < LENGTH(keys); i++)
        if (!key_defined(keys[i].sequence))
            define_key(keys[i].sequence, keys[i].code);
}

/*
 * Given the chance, curses takes over SIGTSTP and ignores it around each update, which discards a
 * Ctrl-Z that is pending. It leaves the signal alone if it finds it ignored at the start.
 */
static SCREEN *new_screen(FILE *keys)
{
    sighandler_t previous = signal(SIGTSTP, SIG_IGN);
    SCREEN *screen = newterm(NULL, stdout, keys);

    signal(SIGTSTP, previous);
    return screen;
}

static int start_curses(struct terminal *terminal, struct error *error)
{
    const char *name = getenv("TERM"), *no_color = getenv("NO_COLOR");

    tcgetattr(STDOUT_FILENO, &rescue.modes);
    terminal->screen = new_screen(terminal->keys);
    if (!terminal->screen || !*capability("cup"))
        return failure(error, ENOTTY,
                       "cannot draw on a terminal of type '%s'; set TERM, as in "
                       "TERM=xterm-256color, or use -b",
                       name ? name : "");
    cbreak();
    noecho();
    curs_set(0);
    typeahead(-1);
    keypad(stdscr, TRUE);
    define_common_keys();
    nodelay(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    if (!(no_color && *no_color) && start_color() == OK && use_default_colors() == OK)
        terminal->colors = COLORS > 256 ? 8 : COLORS; /* direct colour has no palette */
    /* Until it has been ended once, ncurses makes a write call for every move of the cursor. */
    endwin();
    refresh();
    return 0;
}

static void release(struct terminal *terminal)
{
    if (terminal->screen) {
        endwin();
        delscreen(terminal->screen);
    }
    if (terminal->keys && terminal->keys != stdin)
        fclose(terminal->keys);
    grid_free(&terminal->shown);
    free(terminal);
}

int terminal_open(struct terminal **terminal, struct error *error)
{
    struct terminal *new = xcalloc(1, sizeof *new);

    new->keys = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    int status = new->keys ? start_curses(new, error)
                           : failure(error, ENOTTY, "no terminal to read keys from; use -b");
    if (status < 0) {
        release(new);
        return status;
    }
    new->watched[WATCH_KEYS] = (struct pollfd){.fd = fileno(new->keys), .events = POLLIN};
    watch_signals(new);
    catch_fatal_signals();
    *terminal = new;
    return 0;
}

void terminal_close(struct terminal *terminal)
{
    sigset_t signals = terminal->signals;

    close(terminal->watched[WATCH_SIGNALS].fd);
    release(terminal);
    release_fatal_signals();
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

bool terminal_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

struct pollfd *terminal_watched(struct terminal *terminal)
{
    return terminal->watched;
}

bool terminal_has_input(const struct terminal *terminal)
{
    return terminal->watched[WATCH_KEYS].revents || terminal->watched[WATCH_SIGNALS].revents;
}

bool terminal_is_gone(const struct terminal *terminal)
{
    return terminal->watched[WATCH_KEYS].revents & (POLLHUP | POLLERR | POLLNVAL);
}

int terminal_colors(const struct terminal *terminal)
{
    return terminal->colors;
}

void terminal_size(int *width, int *height)
{
    getmaxyx(stdscr, *height, *width);
}

static void start_afresh(struct terminal *terminal)
{
    struct winsize size;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
    grid_free(&terminal->shown);
}

/* Returns when the shell continues hwtop. The next refresh retakes the terminal. */
static void suspend(const struct terminal *terminal)
{
    endwin();
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &terminal->signals, NULL);
    sigprocmask(SIG_BLOCK, &terminal->signals, NULL);
}

static struct input mouse_input(void)
{
    MEVENT event;

    if (getmouse(&event) != OK)
        return (struct input){0};
    int key = event.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
              : event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
              : event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                               : 0;
    return (struct input){key, event.x, event.y};
}

static struct input special_input(int code)
{
    static const int keys[][2] = {
        {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
        {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_ENTER, PRESS_ENTER},
        {KEY_BACKSPACE, PRESS_BACKSPACE},
    };

    if (code == KEY_MOUSE)
        return mouse_input();
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (keys[i][0] == code)
            return (struct input){.key = keys[i][1]};
    return (struct input){.key = code > KEY_F0 && code <= KEY_F(12) ? PRESS_F0 + code - KEY_F0 : 0};
}

/* After Esc: the rest of a key that curses does not know must not pass for letters. */
static bool skip_unknown_sequence(void)
{
    wint_t code;
    int kind = get_wch(&code);

    if (kind == OK && (code == '[' || code == 'O')) {
        while (get_wch(&code) == OK && code < '@')
            continue;
        return true;
    }
    if (kind == OK)
        unget_wch((wchar_t)code);
    else if (kind == KEY_CODE_YES)
        ungetch((int)code);
    return false;
}

bool terminal_read(struct terminal *terminal, struct input *input)
{
    struct signalfd_siginfo signal;
    wint_t code;

    while (read(terminal->watched[WATCH_SIGNALS].fd, &signal, sizeof signal) > 0) {
        if (signal.ssi_signo == SIGTSTP)
            suspend(terminal);
        if (signal.ssi_signo == SIGCONT)
            endwin(); /* after SIGSTOP a shell has had the terminal; the next refresh retakes it */
        start_afresh(terminal);
    }
    int kind = get_wch(&code);
    if (kind == ERR)
        return false;
    *input = kind == KEY_CODE_YES
                 ? special_input((int)code)
                 : (struct input){.key = code == '\b' ? PRESS_BACKSPACE : (int)code};
    if (input->key == PRESS_ESCAPE && skip_unknown_sequence())
        input->key = 0;
    if (input->key == CONTROL('L'))
        start_afresh(terminal);
    return true;
}

static const struct pen *pen_for(struct terminal *terminal, const struct cell *cell)
{
    static const attr_t attributes[] = {A_BOLD, A_DIM, A_UNDERLINE, A_REVERSE};
    struct pen *pen = &terminal->pens[cell->ink][cell->paper];

    if (pen->ready)
        return pen;
    struct look look = theme_look(&terminal->palette, cell->ink, cell->paper, terminal->colors);
    for (size_t i = 0; i < LENGTH(attributes); i++)
        pen->attributes |= look.attributes & 1U << i ? attributes[i] : 0;
    if (look.foreground != SHADE_DEFAULT || look.background != SHADE_DEFAULT) {
        int pair = alloc_pair(look.foreground, look.background);

        pen->pair = (short)MAX(pair, 0);
    }
    pen->ready = true;
    return pen;
}

static void use_theme(struct terminal *terminal, const struct theme *theme)
{
    memcpy(terminal->styles, theme->styles, sizeof terminal->styles);
    terminal->palette = *theme;
    if (terminal->colors < 8)
        theme_load_builtin(&terminal->palette, THEME_WITHOUT_COLOR);
    memset(terminal->pens, 0, sizeof terminal->pens);
    grid_free(&terminal->shown);
}

static bool cells_equal(const struct cell *a, const struct cell *b)
{
    return a->glyph == b->glyph && a->mark == b->mark && a->ink == b->ink && a->paper == b->paper;
}

static void send_cell(struct terminal *terminal, const struct cell *cell, int x, int y)
{
    const struct pen *pen = pen_for(terminal, cell);
    cchar_t character;

    setcchar(&character, (wchar_t[]){cell->glyph, cell->mark, 0}, pen->attributes, pen->pair, NULL);
    mvadd_wchnstr(y, x, &character, 1);
}

void terminal_show(struct terminal *terminal, const struct grid *grid, const struct theme *theme)
{
    struct grid *shown = &terminal->shown;

    if (memcmp(terminal->styles, theme->styles, sizeof terminal->styles) != 0)
        use_theme(terminal, theme);
    bool whole = shown->width != grid->width || shown->height != grid->height;
    if (whole)
        grid_reset(shown, grid->width, grid->height);
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const struct cell *cell = grid_cell(grid, x, y);

            if (cell->glyph && (whole || !cells_equal(cell, grid_cell(shown, x, y))))
                send_cell(terminal, cell, x, y);
            *grid_cell(shown, x, y) = *cell;
        }
    }
    refresh();
}
