int widgets(void);
