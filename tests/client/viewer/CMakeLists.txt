if(TARGET tidewire_viewer)
    tw_unit_tests(USES tw_render tw_viewer)
endif()
