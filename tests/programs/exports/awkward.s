# Functions whose names or places trip the readers of exports.

        .macro function name, size
        .type "\name", @function
"\name":
        .fill \size, 1, 0x90
        .size "\name", \size
        .endm

        .text
        .balign 16
        function "</script><img src=x onerror=alert(1)>", 16
        function "a;b&c'<!--", 16
        function "block 12", 16
        function "(1) not an id", 16
        function ends_at_even_address, 5
        function starts_at_odd_address, 11
        function split, 16
        function before_split_part, 16
        function split.part.0, 16
        function last_in_text, 16
