#pragma once

// start.S defines this. It writes to the debugger's console, which under QEMU is the terminal.
void Print(const char* text);

// start.S calls this, and takes 0 for success.
int Main(void);
