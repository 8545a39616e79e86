#include "qemu/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/machine.h"
#include "qemu/arguments.h"
#include "qemu/clock.h"
#include "qemu/elf32_copy.h"
#include "qemu/options.h"
#include "qemu/plugin.h"
#include "qemu/system_code.h"
#include "qemu/uefi.h"
#include "qemu/written_files.h"
#include "support/installed.h"
#include "support/messages.h"
#include "support/workspace.h"

enum {
    /* A guest that found its line full would wait, and no longer run the same way every time. */
    PIPE_BYTES = 1 << 20
};

char *qemu_for(const Image *image)
{
    return machine_options.user_qemu ? g_strdup(machine_options.user_qemu)
                                     : qemu_find(image_architecture(image));
}

bool qemu_has_disk(const Image *image)
{
    static const char *const options[] = {"-drive", "-blockdev", "-hda", "-hdb", "-hdc",
                                          "-hdd",   "-cdrom",    "-fda", "-fdb"};

    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if (qemu_was_given(options[i]))
            return true;
    return image->kind == IMAGE_DISK || image->kind == IMAGE_FLOPPY || image->kind == IMAGE_CD ||
           image->kind == IMAGE_UEFI || qemu_bare_word();
}

static int open_fifo(const char *name)
{
    const char *path = workspace_path(name);
    int fifo = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;

    if (fifo < 0)
        fail("cannot make a pipe in %s: %s; set TMPDIR to another place", g_get_tmp_dir(),
             g_strerror(errno));
    fcntl(fifo, F_SETPIPE_SZ, PIPE_BYTES);
    return fifo;
}

static int add_output_line(Words *command, const char *name)
{
    words_add(command, "-chardev", NULL);
    words_add_printf(command, "file,id=%s,path=%s", name, workspace_path(name));
    return open_fifo(name);
}

static int add_debug_port(Words *command, const char *name, int port)
{
    words_add(command, "-device", NULL);
    words_add_printf(command, "isa-debugcon,iobase=%#x,chardev=%s", port, name);
    return add_output_line(command, name);
}

/* Returns QEMU's end of the socket, to be closed once QEMU has it. */
static int add_monitor(Words *command, GString *configuration, const char *mode, int *our_end)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        fail("cannot make a socket: %s", g_strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    words_add(command, "-chardev", NULL);
    words_add_printf(command, "socket,id=pcsamp-%s,fd=%d", mode, ends[1]);
    g_string_append_printf(configuration, "[mon]\nchardev = \"pcsamp-%s\"\nmode = \"%s\"\n", mode,
                           mode);
    *our_end = ends[0];
    return ends[1];
}

/* A -serial of the user's becomes the port that is not the console. */
static void add_serial_ports(Words *command, Qemu *qemu)
{
    qemu->console_input = open_fifo("console.in");
    qemu->lines[LINE_CONSOLE] = open_fifo("console.out");
    qemu->lines[LINE_OTHER_PORT] = add_output_line(command, "pcsamp-other");

    words_add(command, "-chardev", NULL);
    words_add_printf(command, "pipe,id=pcsamp-console,path=%s", workspace_path("console"));
    if (qemu->console == 1)
        words_add(command, "-serial", "chardev:pcsamp-console", NULL);
    else
        words_add(command, "-device", "isa-serial,index=1,chardev=pcsamp-console", NULL);
    if (!qemu_was_given("-serial"))
        words_add(command, "-serial", "chardev:pcsamp-other", NULL);
}

bool qemu_skips_halts(const Boot *boot)
{
    return !boot->debugger;
}

bool qemu_is_paced(void)
{
    return !machine_options.realtime && (machine_options.paced || isatty(STDIN_FILENO));
}

/* The machine's writes go to a scratch copy, so the file stays as it is and can be shared. */
static void add_drive(Words *command, const char *path, const char *kind, const char *boot_letter)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *escaped = qemu_escape(absolute);

    words_add(command, "-boot", boot_letter, "-drive", NULL);
    words_add_printf(command, "%s,format=raw,file=%s", kind, escaped);
}

/* startup/uart_watch.S is for a program that takes interrupts the lab's way, on Tutor's tables. */
static bool can_watch_uarts(const Image *image)
{
    return image->program &&
           (image->program->symbols->len == 0 || image_defines(image, "set_intr_gate")) &&
           !code_loads_idt(image->program) && !code_loads_gdt(image->program);
}

static void add_tutor_options(Words *command, const Boot *boot, int console)
{
    words_add(command, "-append", NULL);
    words_add_printf(command, "console=com%d uart-watch=%d paced=%d", console,
                     can_watch_uarts(boot->image), qemu_is_paced());
}

static void add_image(Words *command, const Boot *boot, int console)
{
    const Image *image = boot->image;
    g_autofree char *loader = installed_path("loader.elf");
    bool is_linux = image->kind == IMAGE_LINUX ||
                    (image->kind == IMAGE_PVH && image_defines(image, "linux_banner"));

    if (boot->loader_module)
        words_add(command, "-kernel", loader, "-initrd", boot->loader_module, NULL);
    else if (image->kind == IMAGE_DISK)
        add_drive(command, image->path, "index=0,media=disk,snapshot=on", "c");
    else if (image->kind == IMAGE_FLOPPY)
        add_drive(command, image->path, "if=floppy,snapshot=on", "a");
    else if (image->kind == IMAGE_CD)
        add_drive(command, image->path, "index=2,media=cdrom", "d");
    else if (image->kind == IMAGE_UEFI)
        uefi_add_application(command, image);
    else if (image->kind == IMAGE_ELF_KERNEL)
        words_add(command, "-kernel", elf32_copy_if_needed(image->path), NULL);
    else
        words_add(command, "-kernel", image->path, NULL);

    if (image_needs_uefi(image))
        g_ptr_array_extend_and_steal(command, uefi_firmware_arguments(image));
    if (image_is_sapc(image))
        add_tutor_options(command, boot, console);
    else if (is_linux && !qemu_was_given("-append"))
        words_add(command, "-append",
                  console == 1 ? "console=ttyS0 nokaslr" : "console=ttyS1 nokaslr", NULL);
}

static void add_session_and_stub(Words *command, const Boot *boot)
{
    if (boot->session) {
        words_add(command, "-fw_cfg", NULL);
        words_add_printf(command, "name=%s,file=%s", PCSAMP_SESSION_FILE,
                         workspace_write("session", boot->session, sizeof *boot->session));
    }
    if (boot->debugger) {
        words_add(command, "-gdb", "chardev:pcsamp-gdb", "-chardev", NULL);
        words_add_printf(command, "socket,id=pcsamp-gdb,fd=%d", boot->debugger->qemu_socket);
    } else {
        words_add(command, "-no-shutdown", NULL); /* so that we can ask how it ended */
    }
}

static void add_memory_and_process(Words *command, const Boot *boot, Qemu *qemu)
{
    const Image *image = boot->image;
    bool shares_input = boot->debugger && boot->debugger->shares_input;
    guint memory = machine_options.memory;

    if (image_is_standard(image)) {
        memory = memory ? memory : STANDARD_MEMORY_MIB;
        words_add(command, "-fw_cfg", NULL);
        words_add_printf(command, "name=%s,file=%s", PROCESS_FILE,
                         standard_program_prepare(image, memory, shares_input, &qemu->input_kind));
        qemu->memory = written_files_share_memory(command, memory);
    }
    if (memory) {
        words_add(command, "-m", NULL);
        words_add_printf(command, "%u", memory);
    }
}

/* It may be wanted for a recording, for the turns of several CPUs, and for the time of disks. */
static void add_plugin(Words *command, const Boot *boot)
{
    const char *qemu = command->pdata[0];
    g_autoptr(GString) arguments = g_string_new("");

    if (boot->plugin_arguments)
        g_string_append_printf(arguments, ",%s", boot->plugin_arguments);
    if (clock_gives_turns(qemu))
        g_string_append(arguments, ",turns=on");
    if (qemu_has_disk(boot->image) && clock_times_disks(qemu)) {
        g_string_append(arguments, ",disks=on");
        clock_add_disk_arguments(command);
    }
    if (arguments->len)
        plugin_add(command, arguments->str + 1);
}

static Words *describe_our_machine(const Boot *boot, Qemu *qemu)
{
    Words *command = words_new();

    g_ptr_array_add(command, qemu_find(image_architecture(boot->image)));
    words_add(command, "-no-reboot", "-display", "none", "-monitor", "none", "-global",
              "hpet.msi=on", NULL);
    words_add(command, "-device", "isa-debug-exit,iobase=" G_STRINGIFY(TUTOR_EXIT_PORT) ",iosize=4",
              NULL);
    if (!qemu_was_given("-net") && !qemu_was_given("-nic") && !qemu_was_given("-netdev"))
        words_add(command, "-nic", "none", NULL);
    qemu->lines[LINE_EVENTS] = add_debug_port(command, "pcsamp-events", TUTOR_EVENT_PORT);
    qemu->lines[LINE_SAMPLES] = add_debug_port(command, "pcsamp-samples", PCSAMP_SESSION_PORT);
    add_serial_ports(command, qemu);
    add_image(command, boot, qemu->console);
    add_memory_and_process(command, boot, qemu);
    return command;
}

/* The machine that the user's own command describes gets only what a sampler in it needs. */
static Words *describe_users_machine(const Boot *boot, Qemu *qemu)
{
    Words *command = words_new();

    words_add(command, machine_options.user_qemu, NULL);
    qemu->console_input = open_fifo("console.in");
    for (int line = 0; line < LINE_COUNT; line++)
        qemu->lines[line] = -1;
    if (boot->session) {
        words_add(command, "-global", "hpet.msi=on", NULL);
        qemu->lines[LINE_SAMPLES] = add_debug_port(command, "pcsamp-samples", PCSAMP_SESSION_PORT);
    }
    return command;
}

Qemu qemu_start(const Boot *boot)
{
    int own_console = boot->image->kind == IMAGE_LAB_PROGRAM ? 2 : 1;
    Qemu qemu = {.console = machine_options.console ? machine_options.console : own_console,
                 .memory = -1};
    g_autoptr(Words) command = machine_options.user_qemu ? describe_users_machine(boot, &qemu)
                                                         : describe_our_machine(boot, &qemu);
    g_autoptr(GString) monitors = g_string_new(NULL);
    int control = add_monitor(command, monitors, "control", &qemu.monitor);
    int human = add_monitor(command, monitors, "readline", &qemu.human_monitor);

    /* A monitor on the command line would change QEMU's default monitor and serial port. */
    words_add(command, "-S", "-readconfig",
              workspace_write("monitors", monitors->str, monitors->len), NULL);
    clock_add_arguments(command, !qemu_skips_halts(boot));
    add_session_and_stub(command, boot);
    add_plugin(command, boot);
    words_add_all(command, machine_options.qemu_arguments);

    qemu.lines[LINE_MESSAGES] = open_fifo("messages");
    int errors = open(workspace_path("messages"), O_WRONLY | O_CLOEXEC);
    qemu.process = process_start_in(machine_options.user_folder, errors, command,
                                    machine_options.user_qemu ? PROCESS_TIED : PROCESS_BACKGROUND);
    close(errors);
    close(control);
    close(human);
    if (boot->debugger)
        close(boot->debugger->qemu_socket);
    return qemu;
}
