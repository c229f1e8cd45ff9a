#include "symbols/debug_file.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "os/task_file.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define MAX_UNPACKED_SIZE (64U << 20)
#define MAX_CHECKED_SIZE (INT64_C(4) << 30)

int open_for_task(pid_t pid, const char *path)
{
    int fd = os_open_in_root(pid, path);

    return fd < 0 ? os_open_in_root(0, path) : fd;
}

int file_in_memory(const void *bytes, size_t size)
{
    int fd = memfd_create("hwtop", MFD_CLOEXEC);

    if (fd < 0 || pwrite(fd, bytes, size, 0) == (ssize_t)size)
        return fd;
    close(fd);
    return -1;
}

static bool has_build_id(int fd, const char *wanted)
{
    Elf *elf = elf_file_open(fd);
    char id[BUILD_ID_SIZE] = "";

    if (elf)
        elf_file_build_id(elf, id);
    elf_file_close(elf);
    return strcmp(id, wanted) == 0;
}

static bool has_checksum(int fd, uint32_t wanted)
{
    unsigned char chunk[1 << 15];
    uLong sum = 0;
    ssize_t got;

    for (off_t at = 0; at < MAX_CHECKED_SIZE && (got = pread(fd, chunk, sizeof chunk, at)) > 0;
         at += got)
        sum = crc32(sum, chunk, (uInt)got);
    return sum == wanted;
}

/* A debug file of another build would give wrong names. The build id is the cheaper proof. */
static int open_if_matching(pid_t pid, const char *path, const char *id, uint32_t checksum)
{
    int fd = open_for_task(pid, path);

    if (fd < 0 || (*id ? has_build_id(fd, id) : has_checksum(fd, checksum)))
        return fd;
    close(fd);
    return -1;
}

/* The section holds a file name, padding, and that file's CRC-32. */
static int follow_link(const Elf_Data *link, pid_t pid, const char *program, const char *id)
{
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_FOLDER, ""}};
    const char *slash = strrchr(program, '/');
    uint32_t checksum;
    int fd = -1;

    if (!slash || link->d_size <= sizeof checksum || !memchr(link->d_buf, '\0', link->d_size))
        return -1;
    memcpy(&checksum, (const char *)link->d_buf + link->d_size - sizeof checksum, sizeof checksum);
    for (size_t i = 0; fd < 0 && i < LENGTH(places); i++) {
        char *path = xasprintf("%s%.*s%s/%s", places[i][0], (int)(slash - program), program,
                               places[i][1], (const char *)link->d_buf);

        if (strcmp(path, program) != 0)
            fd = open_if_matching(pid, path, id, checksum);
        free(path);
    }
    return fd;
}

int debug_file_open(Elf *elf, pid_t pid, const char *path)
{
    const Elf_Data *link = elf_file_data(elf, ".gnu_debuglink");
    char id[BUILD_ID_SIZE], by_id[PATH_MAX];
    int fd = -1;

    elf_file_build_id(elf, id);
    if (*id) {
        snprintf(by_id, sizeof by_id, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
        fd = open_if_matching(pid, by_id, id, 0);
    }
    return fd < 0 && link ? follow_link(link, pid, path, id) : fd;
}

int debug_file_unpack(Elf *elf)
{
    const Elf_Data *packed = elf_file_data(elf, ".gnu_debugdata");

    if (!packed || !liblzma())
        return -1;
    uint8_t *bytes =
        xreallocarray(NULL, MAX_UNPACKED_SIZE, 1); /* only what is written is paged in */
    uint64_t memory_limit = 2 * (uint64_t)MAX_UNPACKED_SIZE;
    size_t used = 0, size = 0;
    int fd = -1;

    if (liblzma()->lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed->d_buf, &used,
                                             packed->d_size, bytes, &size,
                                             MAX_UNPACKED_SIZE) == LZMA_OK)
        fd = file_in_memory(bytes, size);
    free(bytes);
    return fd;
}
