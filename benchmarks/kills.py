def kills():
    pass
